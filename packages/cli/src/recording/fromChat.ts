/** Messages in chat-completions form as ours. What ours cannot say is kept in metadata, so that all of it comes back. */
import type { Json, Message, Part } from "@counterfoil/core/events"
import type * as Schema from "effect/Schema"
import { Failure } from "../Failure.ts"
import { editsBetween, isList, isObject } from "./edits.ts"
import { CHAT, plainChat, type Residue } from "./toChat.ts"

const ROLES = new Map<string, Message["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["assistant", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
])

const wrong = (field: string, expected: string): Failure => new Failure({ message: `${field} must be ${expected}.` })

const stringAt = (value: Json | undefined, field: string): string => {
  if (typeof value === "string") return value
  throw wrong(field, "a string")
}

const objectAt = (value: Json | undefined, field: string): Schema.JsonObject => {
  if (isObject(value)) return value
  throw wrong(field, "an object")
}

const fileAt = (url: Json | undefined, mediaType: string, fileName?: Json): Array<Part> => {
  if (typeof url !== "string") return []
  const name = typeof fileName === "string" && { fileName }
  const [prefix, type] = /^data:([^;,]+);base64,/.exec(url) ?? []
  const data = url.slice(prefix?.length)
  if (type !== undefined && !/[^\w+/=-]/.test(data)) return [{ type: "file", mediaType: type, ...name, data }]
  return URL.canParse(url) ? [{ type: "file", mediaType, ...name, url }] : []
}

/** A part of a type that we do not know gives nothing here, and is kept with the residue. */
const partsAt = (given: Json, field: string): Array<Part> => {
  if (typeof given === "string") return [{ type: "text", text: given }]
  const { type, text, image_url: image, file } = objectAt(given, field)
  if (type === "text" || type === "input_text" || type === "output_text") {
    return [{ type: "text", text: stringAt(text, `${field}.text`) }]
  }
  if (image !== undefined) return fileAt(isObject(image) ? image["url"] : image, "image/*")
  return isObject(file) ? fileAt(file["file_data"], "application/octet-stream", file["filename"]) : []
}

const contentAt = (content: Json | undefined, field: string): Array<Part> => {
  if (content === null || content === undefined) return []
  if (typeof content === "string") return partsAt(content, field)
  if (!isList(content)) throw wrong(field, "a string, a list of parts or null")
  return content.flatMap((part, index) => partsAt(part, `${field}[${index}]`))
}

const refuseInfinity = (_key: string, value: unknown): unknown => {
  if (value === Infinity || value === -Infinity) throw new RangeError("JSON has no such number")
  return value
}

/** Models do write arguments that are not JSON. Those stay text. */
const paramsOf = (given: Json | undefined): Json => {
  if (typeof given !== "string") return given ?? {}
  try {
    return JSON.parse(given, refuseInfinity)
  } catch {
    return given
  }
}

const callsAt = (calls: Json | undefined, field: string): Array<Part> => {
  if (calls === null || calls === undefined) return []
  if (!isList(calls)) throw wrong(field, "a list of calls")
  return calls.map((given, index): Part => {
    const call = objectAt(given, `${field}[${index}]`)
    const kind = call["type"] === "custom" ? "custom" : "function"
    const { name, arguments: params, input } = objectAt(call[kind], `${field}[${index}].${kind}`)
    return {
      type: "tool-call",
      id: stringAt(call["id"], `${field}[${index}].id`),
      name: stringAt(name, `${field}[${index}].${kind}.name`),
      params: paramsOf(params ?? input),
    }
  })
}

/** The name of the latest call with each id. A tool message need not repeat it. */
type Names = Map<string, string>

const resultAt = (chat: Schema.JsonObject, field: string, names: Names): Part => {
  const { role, tool_call_id: callId, name, content = null } = chat
  const id = stringAt(role === "function" ? name : callId, `${field}.${role === "function" ? "name" : "tool_call_id"}`)
  const texts = isList(content) ? content.map((part) => (isObject(part) ? part["text"] : undefined)) : []
  const result = texts.length > 0 && texts.every((text) => typeof text === "string") ? texts.join("") : content
  return { type: "tool-result", id, name: typeof name === "string" ? name : (names.get(id) ?? ""), result }
}

const partsOf = (chat: Schema.JsonObject, role: Message["role"], field: string, names: Names): Array<Part> => {
  if (role === "tool") return [resultAt(chat, field, names)]
  if (role !== "assistant" && chat["content"] === undefined) throw wrong(`${field}.content`, "given")
  const content = contentAt(chat["content"], `${field}.content`)
  if (role !== "assistant") return role === "user" ? content : content.filter(({ type }) => type === "text")
  const text = chat["reasoning_content"]
  const reasoning: Array<Part> = typeof text === "string" ? [{ type: "reasoning", text }] : []
  return [...reasoning, ...content, ...callsAt(chat["tool_calls"], `${field}.tool_calls`)]
}

const messageAt = (given: Json, field: string, names: Names): Message => {
  const chat = objectAt(given, field)
  const spelt = stringAt(chat["role"], `${field}.role`)
  const role = ROLES.get(spelt.toLowerCase())
  if (role === undefined) {
    throw wrong(`${field}.role`, `one of ${[...ROLES.keys()].join(", ")}, not ${JSON.stringify(spelt.slice(0, 40))}`)
  }
  const message = { role, content: partsOf(chat, role, field, names) }
  for (const part of message.content) if (part.type === "tool-call") names.set(part.id, part.name)
  const list = role !== "tool" && isList(chat["content"])
  const edits = editsBetween(plainChat(message, list)[0], chat)
  const residue: Residue = { ...(list && { list }), ...(edits.length > 0 && { edits }) }
  return list || edits.length > 0 ? { ...message, metadata: { [CHAT]: residue } } : message
}

/** One of our messages for each one given. Throws `Failure`, naming the field. */
export const fromChat = (messages: ReadonlyArray<Json>): Array<Message> => {
  const names: Names = new Map()
  return messages.map((message, index) => messageAt(message, `messages[${index}]`, names))
}
