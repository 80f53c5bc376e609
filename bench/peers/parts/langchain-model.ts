/** The scripted model as a LangChain model, and conversions to and from LangChain's messages. */
import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager"
import { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { AIMessage, AIMessageChunk, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages"
import { ChatGenerationChunk } from "@langchain/core/outputs"
import type { Message, Script, SeenMessage } from "../../contract.ts"

/** A message's text. `message.text` alone would convert string content to blocks, at the library's expense. */
export const textOf = (message: BaseMessage): string =>
  typeof message.content === "string" ? message.content : message.text

/** Takes any message but a system message. */
export function fromLangchain(message: BaseMessage): SeenMessage {
  const text = textOf(message)
  if (message.type === "human") return { role: "user", text }
  if (ToolMessage.isInstance(message)) return { role: "result", callId: message.tool_call_id, value: text }
  const call = AIMessage.isInstance(message) ? message.tool_calls?.[0] : undefined
  return call ? { role: "call", callId: call.id ?? "", args: call.args } : { role: "answer", text }
}

/** The message as the agent would have stored it. */
export function toLangchain(message: Message, name: string): BaseMessage {
  switch (message.role) {
    case "user":
      return new HumanMessage(message.text)
    case "answer":
      return new AIMessage(message.text)
    case "call":
      return new AIMessage({ content: "", tool_calls: [{ id: message.callId, name, args: message.args }] })
    case "result":
      return new ToolMessage({ content: message.value, tool_call_id: message.callId, name })
  }
}

/** The fake models that ship with LangChain cannot both stream and choose a reply from the prompt. */
export class ScriptedModel extends BaseChatModel {
  readonly #script: Script

  constructor(script: Script) {
    super({})
    this.#script = script
  }

  _llmType(): string {
    return "scripted"
  }

  override bindTools(): this {
    return this
  }

  async _generate(): Promise<never> {
    throw new Error("the model was expected to stream")
  }

  override async *_streamResponseChunks(
    messages: Array<BaseMessage>,
    _options: unknown,
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    const { call, deltas } = await this.#script.respond(
      messages.filter(({ type }) => type !== "system").map(fromLangchain),
    )
    const { name } = this.#script.tool
    const pieces = call
      ? [{ content: "", tool_call_chunks: [{ index: 0, id: call.callId, name, args: JSON.stringify(call.args) }] }]
      : deltas.map((content) => ({ content }))
    for (const fields of pieces) {
      const chunk = new ChatGenerationChunk({ text: fields.content, message: new AIMessageChunk(fields) })
      yield chunk
      await run?.handleLLMNewToken(fields.content, undefined, undefined, undefined, undefined, { chunk })
    }
  }
}
