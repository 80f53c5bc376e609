/** The scripted model as a pi-ai provider, and conversions from pi-ai's messages. */
import type { AssistantMessage, Message } from "@earendil-works/pi-ai"
import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai/providers/faux"
import type { Script, SeenMessage, ToolArgs } from "../../contract.ts"

/** The text of a message that has at most one part. */
export function textOf({ content }: Message): string {
  if (typeof content === "string") return content
  return content[0]?.type === "text" ? content[0].text : ""
}

function fromPiMessage(message: Message): SeenMessage {
  if (message.role === "user") return { role: "user", text: textOf(message) }
  if (message.role === "toolResult") return { role: "result", callId: message.toolCallId, value: textOf(message) }
  const part = message.role === "assistant" ? message.content[0] : undefined
  if (part?.type === "toolCall") return { role: "call", callId: part.id, args: part.arguments }
  return { role: "answer", text: textOf(message) }
}

/** Leaves out system messages. */
export const fromPi = (messages: ReadonlyArray<Message>): Array<SeenMessage> =>
  messages.filter(({ role }) => role !== "system").map(fromPiMessage)

/** The model's message that calls the tool. */
export const callMessage = (name: string, call: { callId: string; args: ToolArgs }): AssistantMessage =>
  fauxAssistantMessage(fauxToolCall(name, call.args, { id: call.callId }), { stopReason: "toolUse" })

/** Streams the script's replies. */
export function scriptedProvider(script: Script): ReturnType<typeof fauxProvider> {
  // A token of 13 makes deltas of 52 bytes, like the script's own.
  const faux = fauxProvider({ models: [{ id: "scripted", contextWindow: 1e9 }], tokenSize: { min: 13, max: 13 } })
  async function reply({ messages }: { messages: ReadonlyArray<Message> }): Promise<AssistantMessage> {
    faux.appendResponses([reply])
    const { call, deltas } = await script.respond(fromPi(messages))
    return call ? callMessage(script.tool.name, call) : fauxAssistantMessage(deltas.join(""))
  }
  // Each request takes one from the queue, so there must be more than ever run at once.
  faux.setResponses(Array.from({ length: 128 }, () => reply))
  return faux
}
