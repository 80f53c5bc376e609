import { tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { expect, test, vi } from "vitest"
import { z } from "zod"
import { eventsOf, gemini, open, says, serve } from "./wire.ts"

const png = { type: "file", mediaType: "image/png" }

test("settings reach the provider, and a run is named for its model", async () => {
  const server = await serve(says.chat("Hi."))
  const modelSettings = {
    temperature: 0.2,
    maxOutputTokens: 99,
    seed: undefined,
    headers: { "x-team": "a" },
    providerOptions: { openai: { user: "u" } },
  }
  const [started] = await eventsOf((await open({ model: server.chat, modelSettings })).run("Hi"))
  expect(started).toMatchObject({ provider: "openai.chat", model: "gpt-4.1" })
  expect(server.requests[0]).toMatchObject({ temperature: 0.2, max_tokens: 99, user: "u" })
  expect(server.headers[0]["x-team"]).toBe("a")
})

test("a setting that the provider leaves out is logged once", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {})
  const server = await serve(says.chat("Hi."))
  const session = await open({ model: server.chat, modelSettings: { topK: 3 } })
  await session.run("Hi").done
  await session.run("Hi").done
  expect(log.mock.calls.filter((line) => line.join().includes("does not support topK"))).toHaveLength(1)
  log.mockRestore()
})

test("a model or a setting that cannot work is refused on connecting", async () => {
  const { chat: model, providers } = await serve()
  for (const [agent, message] of [
    [{ model: "openai/gpt-5" }, /by its id alone/],
    [{ model, compaction: { model: "openai/gpt-5" } }, /by its id alone/],
    [{ model: { specificationVersion: "v2", doStream() {} } }, /specification v2/],
    [{ model: providers.openai }, /must be an AI SDK language model/],
    [{ model: providers.openai.embedding("e") }, /must be an AI SDK language model/],
    [{ model: null }, /must be an AI SDK language model/],
    [{ model, modelSettings: { maxTokens: 5 } }, /maxTokens is not a setting.*maxOutputTokens/],
    [{ model, modelSettings: { temperature: "0" } }, /temperature is not valid/],
    [{ model: scriptedModel([]), modelSettings: { temperature: 0 } }, /is for AI SDK models/],
  ]) {
    await expect(open(agent)).rejects.toMatchObject({
      _tag: "ModelError",
      reason: "Misconfigured",
      message: expect.stringMatching(message),
    })
  }
})

test("files go as bytes or as URLs, and a data URL as its bytes", async () => {
  const server = await serve(says.anthropic("Seen."))
  const content = [
    { ...png, data: new Uint8Array([1, 2, 3]) },
    { ...png, url: "data:image/png;base64,BAUG" },
    { ...png, url: `${server.url}/a.png` },
    { type: "file", mediaType: "application/pdf", fileName: "a.pdf", data: "JVBERg==" },
  ]
  await (await open({ model: server.anthropic })).run({ role: "user", content }).done
  expect(server.requests).toHaveLength(1)
  expect(server.requests[0].messages[0].content).toMatchObject([
    { type: "image", source: { type: "base64", media_type: "image/png", data: "AQID" } },
    { type: "image", source: { type: "base64", data: "BAUG" } },
    { type: "image", source: { type: "url", url: `${server.url}/a.png` } },
    { type: "document", title: "a.pdf", source: { data: "JVBERg==" } },
  ])
})

test("files that a model makes are stored, and go back with their signatures", async () => {
  const parts = [
    { inlineData: { mimeType: "image/png", data: "AQID" }, thought: true, thoughtSignature: "one" },
    { inlineData: { mimeType: "image/png", data: "BAUG" }, thoughtSignature: "two" },
  ]
  const server = await serve(gemini(...parts))
  const session = await open({ model: server.google })
  await session.run("Draw.").done
  expect((await session.messages())[1].content.at(-1)).toMatchObject({ ...png, data: "BAUG" })
  await session.run("Again.").done
  expect(server.requests[1].contents[1].parts).toEqual(parts)
})

test("Gemini gets a later system message as the user's", async () => {
  const server = await serve(says.google("Hi."))
  const session = await open({ model: server.google, system: "First." })
  await session.run([
    { role: "user", content: "Hi" },
    { role: "system", content: "Later." },
  ]).done
  expect(server.requests[0].systemInstruction).toEqual({ parts: [{ text: "First." }] })
  expect(server.requests[0].contents.at(-1).parts.at(-1)).toEqual({ text: "Later." })
})

test("a model of specification v3 gets files in its own form, and its metadata may hold undefined", async () => {
  const prompts = []
  const finish = {
    type: "finish",
    finishReason: { unified: "stop" },
    usage: { inputTokens: { total: 3 }, outputTokens: { total: NaN } },
  }
  const first = [
    { ...png, data: new Uint8Array([4, 5, 6]) },
    {
      type: "tool-call",
      toolCallId: "c",
      toolName: "shot",
      input: "",
      providerMetadata: { old: { a: undefined, b: 1 } },
    },
  ]
  const model = {
    specificationVersion: "v3",
    provider: "old",
    modelId: "m",
    doStream: async ({ prompt }) => ({
      stream: ReadableStream.from(prompts.push(prompt) === 1 ? [...first, finish] : [finish]),
    }),
  }
  const shot = tool({
    inputSchema: z.object({}),
    execute: () => "AQID",
    toModelOutput: ({ output }) => ({
      type: "content",
      value: [{ type: "image-data", mediaType: "image/png", data: output }],
    }),
  })
  const events = await eventsOf((await open({ model, tools: { shot } })).run("Hi"))
  expect(events.at(-1).totalUsage).toEqual({ inputTokens: 6 })
  expect(prompts[1].slice(1).map(({ content }) => content)).toMatchObject([
    [
      { ...png, data: "BAUG" },
      { input: {}, providerOptions: { old: { b: 1 } } },
    ],
    [{ output: { type: "content", value: [{ type: "image-data", mediaType: "image/png", data: "AQID" }] } }],
  ])
})
