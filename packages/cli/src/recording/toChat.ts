/** Our messages in chat-completions form. */
import type { Json, Message, Part } from "@counterfoil/core/events"
import * as Schema from "effect/Schema"
import { asText } from "../terminal/entries.ts"
import { applyEdits, Edits } from "./edits.ts"

/** The key of a message's metadata that holds its {@link Residue}, and the kind of a conversation's own fields. */
export const CHAT = "chat-completions"

/** What a message that came in this form had beyond what ours says: content given as a list, and any other detail. */
const Residue = Schema.Struct({ list: Schema.optionalKey(Schema.Boolean), edits: Schema.optionalKey(Edits) })
export type Residue = typeof Residue.Type

const isResidue = Schema.is(Residue)

const contentPart = (part: Part): Array<Schema.JsonObject> => {
  if (part.type === "text") return [{ type: "text", text: part.text }]
  if (part.type !== "file") return []
  const url = part.url ?? `data:${part.mediaType};base64,${part.data}`
  if (part.mediaType.startsWith("image/")) return [{ type: "image_url", image_url: { url } }]
  return [{ type: "file", file: { ...(part.fileName !== undefined && { filename: part.fileName }), file_data: url } }]
}

const contentOf = ({ content }: Message, list: boolean): Json => {
  if (list || content.some(({ type }) => type === "file")) return content.flatMap(contentPart)
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : []))
  return texts.length === 0 ? null : texts.join("")
}

/** A message in the usual shape. This form has one message for each tool result, and no calls that a provider ran. */
export const plainChat = (message: Message, list: boolean): Array<Schema.JsonObject> => {
  const { role, content } = message
  if (role === "tool") {
    return content.flatMap((part) =>
      part.type === "tool-result" ? [{ role, tool_call_id: part.id, content: asText(part.result) }] : [],
    )
  }
  const reasoning = content.flatMap((part) => (part.type === "reasoning" ? [part.text] : []))
  const calls = content.flatMap((part) =>
    part.type === "tool-call" && part.providerExecuted !== true
      ? [{ id: part.id, type: "function", function: { name: part.name, arguments: JSON.stringify(part.params) } }]
      : [],
  )
  return [
    {
      role,
      content: contentOf(message, list),
      ...(reasoning.length > 0 && { reasoning_content: reasoning.join("") }),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
  ]
}

/** A message in chat-completions form: exactly as it was given, if it came in that form. */
export const toChat = (message: Message): Array<Schema.JsonObject> => {
  const stored = message.metadata?.[CHAT]
  const { list = false, edits = [] }: Residue = stored !== undefined && isResidue(stored) ? stored : {}
  const messages = plainChat(message, list)
  for (const chat of messages) applyEdits(chat, edits)
  return messages
}
