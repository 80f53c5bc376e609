/** The scripted model as an AI SDK model, and conversions to and from the AI SDK's messages. */
import type { ModelMessage } from "ai"
import type { Message, Script, SeenMessage } from "../../contract.ts"

/** What is read of a message's part. Prompts and model messages have this shape in every version of the AI SDK. */
interface Part {
  readonly type: string
  readonly text?: string
  readonly toolCallId?: string
  readonly input?: unknown
  readonly output?: { readonly type: string; readonly value?: unknown }
}

/** Leaves out system messages. */
export function fromModelMessages(
  messages: ReadonlyArray<{ readonly role: string; readonly content: string | ReadonlyArray<Part> }>,
): Array<SeenMessage> {
  const seen: Array<SeenMessage> = []
  for (const { role, content } of messages) {
    if (role === "system") continue
    const parts: ReadonlyArray<Part> = typeof content === "string" ? [{ type: "text", text: content }] : content
    for (const { type, text = "", toolCallId: callId = "", input, output } of parts) {
      if (type === "text") seen.push({ role: role === "user" ? "user" : "answer", text })
      if (type === "tool-call") seen.push({ role: "call", callId, args: input })
      if (type === "tool-result") seen.push({ role: "result", callId, value: output?.value })
    }
  }
  return seen
}

/** The message as `streamText` would have produced it. */
export function toModelMessage(message: Message, toolName: string): ModelMessage {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text }
    case "answer":
      return { role: "assistant", content: [{ type: "text", text: message.text }] }
    case "call":
      return {
        role: "assistant",
        content: [{ type: "tool-call", toolCallId: message.callId, toolName, input: message.args }],
      }
    case "result":
      return {
        role: "tool",
        content: [
          { type: "tool-result", toolCallId: message.callId, toolName, output: { type: "text", value: message.value } },
        ],
      }
  }
}

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
}

type StreamPart =
  | { type: "stream-start"; warnings: [] }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: string }
  | { type: "text-start"; id: string }
  | { type: "text-delta"; id: string; delta: string }
  | { type: "text-end"; id: string }
  | { type: "finish"; finishReason: { unified: "tool-calls" | "stop"; raw: undefined }; usage: typeof usage }

/** A `LanguageModelV3`, stated narrowly enough to suit both the AI SDK and Mastra, which has its own copy of that type. */
export interface StreamingModel {
  readonly specificationVersion: "v3"
  readonly provider: string
  readonly modelId: string
  readonly supportedUrls: Record<string, never>
  doGenerate(): Promise<never>
  doStream(options: {
    prompt: Parameters<typeof fromModelMessages>[0]
  }): Promise<{ stream: ReadableStream<StreamPart> }>
}

/** Streams the script's replies. */
export function scriptedModel(script: Script): StreamingModel {
  return {
    specificationVersion: "v3",
    provider: "scripted",
    modelId: "scripted",
    supportedUrls: {},
    doGenerate: () => Promise.reject(new Error("the model was expected to stream")),
    async doStream({ prompt }) {
      const { call, deltas } = await script.respond(fromModelMessages(prompt))
      const parts: Array<StreamPart> = [{ type: "stream-start", warnings: [] }]
      if (call) {
        const input = JSON.stringify(call.args)
        parts.push({ type: "tool-call", toolCallId: call.callId, toolName: script.tool.name, input })
      } else {
        parts.push({ type: "text-start", id: "0" })
        for (const delta of deltas) parts.push({ type: "text-delta", id: "0", delta })
        parts.push({ type: "text-end", id: "0" })
      }
      parts.push({ type: "finish", finishReason: { unified: call ? "tool-calls" : "stop", raw: undefined }, usage })
      const start = (controller: ReadableStreamDefaultController<StreamPart>): void => {
        for (const part of parts) controller.enqueue(part)
        controller.close()
      }
      return { stream: new ReadableStream({ start }) }
    },
  }
}
