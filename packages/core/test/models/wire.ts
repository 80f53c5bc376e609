/** Loopback stand-ins for the providers' endpoints, and replies in each one's wire format. */
import { once } from "node:events"
import { createServer } from "node:http"
import { json } from "node:stream/consumers"
import { createAnthropic } from "@ai-sdk/anthropic"
import { createGoogleGenerativeAI } from "@ai-sdk/google"
import { createOpenAI } from "@ai-sdk/openai"
import { createOpenAICompatible } from "@ai-sdk/openai-compatible"
import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"
import { OpenAiClient, OpenAiLanguageModel } from "@effect/ai-openai-compat"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { onTestFinished } from "vitest"

export const KEY = "sk-test-0123456789"

/** Writes events, and leaves the response open. */
export const send = (response, events, written?) => {
  response.writeHead(200, { "content-type": "text/event-stream" })
  const lines = events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`)
  response.write(lines.join(""), written)
}

export const refuse =
  (status, error, headers = {}) =>
  (response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ type: "error", error }))

/** Answers each request with the next reply: a list of events, or a function of the response. The last one repeats. */
export const serve = async (...replies) => {
  const requests = []
  const headers = []
  const server = createServer(async (request, response) => {
    headers.push(request.headers)
    const reply = replies[requests.push(await json(request)) - 1] ?? replies.at(-1)
    if (typeof reply === "function") reply(response)
    else send(response, reply, () => response.end())
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  const options = { baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: KEY }
  return {
    requests,
    headers,
    url: options.baseURL,
    providers: { anthropic: createAnthropic(options), openai: createOpenAI(options) },
    anthropic: createAnthropic(options)("claude-sonnet-4-5"),
    openai: createOpenAI(options)("gpt-5"),
    chat: createOpenAI(options).chat("gpt-4.1"),
    google: createGoogleGenerativeAI(options)("gemini-3-pro-preview"),
    compatible: createOpenAICompatible({ ...options, name: "local" })("local-model"),
    effect: OpenAiLanguageModel.model("m").pipe(
      Layer.provide(OpenAiClient.layer({ apiUrl: options.baseURL, apiKey: Redacted.make(KEY) })),
      Layer.provide(FetchHttpClient.layer),
    ),
  }
}

/** Opens a session on a connection of its own. */
export const open = async (agent, url = "memory:") => {
  const client = await connect({ store: fromUrl(url), agent: { modelRetryDelay: 0, ...agent } })
  onTestFinished(() => client.close())
  return Object.assign(await client.open("s"), { close: () => client.close() })
}

export const eventsOf = async (run) => (await Array.fromAsync(run)).map(({ event }) => event)

export const tagged = (events, tag) => events.filter(({ _tag }) => _tag === tag)

/** Anthropic. A block is its opening and its deltas. */
export const claude = Object.assign(
  (blocks, stop_reason = "end_turn") => [
    {
      type: "message_start",
      message: { id: "msg_1", model: "claude", usage: { input_tokens: 10, cache_read_input_tokens: 5 } },
    },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 7 } },
    { type: "message_stop" },
  ],
  {
    text: (text) => [
      { type: "text", text: "" },
      { type: "text_delta", text },
    ],
    thinking: (thinking, signature) => [
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature },
    ],
    call: (id, name, partial_json, type = "tool_use") => [
      { type, id, name, input: {} },
      { type: "input_json_delta", partial_json },
    ],
  },
)

/** OpenAI's Responses. An item is its final form and the events that build it. */
export const responses = Object.assign(
  (...items) => [
    { type: "response.created", response: { id: "resp_1", created_at: 1, model: "gpt-5" } },
    ...items.flatMap(([item, ...steps], output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, encrypted_content: null } },
      ...steps.map((step) => ({ item_id: item.id, output_index, ...step })),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: { usage: { input_tokens: 15, output_tokens: 7 } } },
  ],
  {
    text: (id, delta) => [
      { type: "message", id, phase: "final_answer" },
      { type: "response.output_text.delta", delta },
    ],
    reasoning: (id, delta, encrypted_content) => [
      { type: "reasoning", id, encrypted_content },
      { type: "response.reasoning_summary_part.added", summary_index: 0 },
      { type: "response.reasoning_summary_text.delta", summary_index: 0, delta },
      { type: "response.reasoning_summary_part.done", summary_index: 0 },
    ],
    call: (id, call_id, name, text) => [
      { type: "function_call", id, call_id, name, arguments: text, status: "completed" },
    ],
  },
)

/** Gemini, with one part an event. */
export const gemini = (...parts) =>
  parts.map((part, index) => ({
    candidates: [
      { content: { role: "model", parts: [part] }, ...(index === parts.length - 1 && { finishReason: "STOP" }) },
    ],
    usageMetadata: { promptTokenCount: 15, candidatesTokenCount: 7 },
  }))

const chunk = (delta, finish_reason = null) => ({
  id: "c",
  object: "chat.completion.chunk",
  created: 1,
  model: "m",
  choices: [{ index: 0, delta, finish_reason }],
})

/** Chat completions. */
export const chat = {
  text: (content) => [chunk({ role: "assistant", content }), chunk({}, "stop"), "[DONE]"],
  call: (name, text) => [
    chunk({ tool_calls: [{ index: 0, id: "call_1", type: "function", function: { name, arguments: text } }] }),
    chunk({}, "tool_calls"),
    "[DONE]",
  ],
}

/** A plain answer, for each of the AI SDK models that `serve` gives. */
export const says = {
  anthropic: (text) => claude([claude.text(text)]),
  openai: (text) => responses(responses.text("msg_9", text)),
  google: (text) => gemini({ text }, { text: "" }),
  chat: chat.text,
  compatible: chat.text,
}
