/** AG-UI 1.0's events and messages. */
import type { Entry, Part } from "@counterfoil/core/events"
import type * as AgUi from "effect/ai/AgUiSchema"
import type { Ending } from "./answer.ts"
import { asText, type Beat, isFrom, type Narrator } from "./Narrator.ts"

const resultOf = ({ id, output }: Extract<Beat, { type: "result" }>): { toolCallId: string; content: string } => ({
  toolCallId: id,
  content: asText(output),
})

const responseSchema = {
  type: "object",
  properties: { approved: { type: "boolean" }, reason: { type: "string" } },
  required: ["approved"],
}

const outcomeOf = ({ state, waiting }: Extract<Ending, { type: "ended" }>): AgUi.RunFinishedOutcome => {
  const [first, ...rest] = waiting.map(({ approvalId: id, toolName }) => ({
    id,
    reason: "tool_call",
    message: `Approve the call to ${toolName}?`,
    toolCallId: id,
    responseSchema,
  }))
  if (first !== undefined) return { type: "interrupt", interrupts: [first, ...rest] }
  return { type: state.status === "cancelled" ? "cancelled" : "success" }
}

/** The events for a beat or an ending. AG-UI has none for a file that the model made. */
export const eventsOf = (beat: Beat | Ending, run: { threadId: string; runId: string }): Array<AgUi.Event> => {
  switch (beat.type) {
    case "open":
      if (beat.voice === "text") return [{ type: "TEXT_MESSAGE_START", messageId: beat.stepId, role: "assistant" }]
      return [
        { type: "REASONING_START", messageId: beat.id },
        { type: "REASONING_MESSAGE_START", messageId: beat.id, role: "reasoning" },
      ]
    case "delta":
      if (beat.voice === "text") return [{ type: "TEXT_MESSAGE_CONTENT", messageId: beat.stepId, delta: beat.text }]
      return [{ type: "REASONING_MESSAGE_CONTENT", messageId: beat.id, delta: beat.text }]
    case "close":
      if (beat.voice === "text") return [{ type: "TEXT_MESSAGE_END", messageId: beat.stepId }]
      return [
        { type: "REASONING_MESSAGE_END", messageId: beat.id },
        { type: "REASONING_END", messageId: beat.id },
      ]
    case "call":
      return [
        { type: "TOOL_CALL_START", toolCallId: beat.id, toolCallName: beat.name, parentMessageId: beat.stepId },
        { type: "TOOL_CALL_ARGS", toolCallId: beat.id, delta: JSON.stringify(beat.input) },
        { type: "TOOL_CALL_END", toolCallId: beat.id },
      ]
    case "result":
      return [{ type: "TOOL_CALL_RESULT", messageId: `${beat.id}.result`, role: "tool", ...resultOf(beat) }]
    case "failed":
      return [{ type: "RUN_ERROR", message: beat.refusal.message, code: beat.refusal.kind }]
    case "ended":
      return [{ type: "RUN_FINISHED", ...run, outcome: outcomeOf(beat) }]
    default:
      return []
  }
}

const partOf = (part: Part): Array<AgUi.ContentPart> => {
  if (part.type !== "file") return part.type === "text" ? [{ type: "text", text: part.text }] : []
  const { mediaType: mimeType, data = "", url } = part
  const type = (["image", "audio", "video"] as const).find((kind) => mimeType.startsWith(`${kind}/`)) ?? "document"
  return [
    {
      type,
      source: url === undefined ? { type: "data", value: data, mimeType } : { type: "url", value: url, mimeType },
    },
  ]
}

/**
 * Entries that have been redacted, as messages. The narrator learns of them, and will not tell them again. No id is one
 * that an event had, since a client leaves the messages that it knows where they are, and puts the others after them.
 */
export const messagesOf = (entries: ReadonlyArray<Entry>, narrator: Narrator): Array<AgUi.Message> =>
  entries.flatMap((entry): Array<AgUi.Message> => {
    const { id } = entry
    if (isFrom("user", entry)) {
      const parts = entry.message.content.flatMap(partOf)
      return [{ id, role: "user", content: parts.length === 1 && parts[0]?.type === "text" ? parts[0].text : parts }]
    }
    const [thoughts, results]: [Array<AgUi.Message>, Array<AgUi.Message>] = [[], []]
    const toolCalls: Array<AgUi.ToolCall> = []
    let content: string | undefined
    for (const beat of narrator.entry(entry)) {
      if (beat.type === "result") results.push({ id: `${beat.id}.stored`, role: "tool", ...resultOf(beat) })
      else if (beat.type === "call") {
        toolCalls.push({
          id: beat.id,
          type: "function",
          function: { name: beat.name, arguments: JSON.stringify(beat.input) },
        })
      } else if (beat.type === "delta" && beat.voice === "text") content = beat.text
      else if (beat.type === "delta") thoughts.push({ id: `${id}.reasoning`, role: "reasoning", content: beat.text })
    }
    if (content === undefined && toolCalls.length === 0) return [...thoughts, ...results]
    const said = { ...(content !== undefined && { content }), ...(toolCalls.length > 0 && { toolCalls }) }
    return [...thoughts, { id, role: "assistant", ...said }, ...results]
  })
