import { once } from "node:events"
import { fromUrl } from "@counterfoil/adapters/url"
import { connect, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { createHandler } from "@counterfoil/http"
import { serve } from "@hono/node-server"
import * as Sse from "effect/encoding/Sse"
import { Hono } from "hono"
import { onTestFinished } from "vitest"
import { z } from "zod"

/** The handler in Hono on a real port, with a scripted model. `refund` needs approval, and `crash` throws. */
export const site = async (script, options = {}, { store = "memory:", agent = {}, ...settings } = {}) => {
  const model = scriptedModel(script)
  const ran = []
  const inputSchema = z.object({ order: z.number().optional() })
  const execute = (name) => (input) => (ran.push(`${name} ${input.order}`), { ok: name })
  const tools = {
    find: tool({ inputSchema, execute: execute("find") }),
    refund: tool({ inputSchema, needsApproval: true, execute: execute("refund") }),
    crash: tool({ inputSchema, execute: () => Promise.reject(new Error("SECRET host is down")) }),
  }
  const source = typeof store === "string" ? fromUrl(store) : store
  const client = await connect({ store: source, agent: { model, tools, ...agent }, ...settings })
  const errors = []
  const kept = []
  const handler = createHandler({
    client,
    authorize: () => true,
    onError: (error) => errors.push(error),
    waitUntil: (done) => kept.push(done),
    ...options,
  })
  const app = new Hono().all("/v1/agent/*", (context) => handler(context.req.raw))
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false })
  await once(server, "listening")
  onTestFinished(async () => {
    server.close().closeAllConnections()
    await client.close()
  })
  const base = `http://127.0.0.1:${server.address().port}/v1/agent`
  return {
    base,
    client,
    handler,
    model,
    ran,
    errors,
    settled: () => Promise.all(kept),
    cut: () => server.closeAllConnections(),
    get: (path, headers) => fetch(`${base}/${path}`, { headers }),
    post: (path, body = {}, headers = {}) =>
      fetch(`${base}/${path}`, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify(body),
      }),
    said: async (id = "s") =>
      (await (await client.get(id)).messages()).map(
        ({ role, content }) => `${role}: ${content.map((part) => part.text ?? part.type).join("|")}`,
      ),
  }
}

/** Deltas that stop halfway, until `release`. */
export const halting = (before, after) => {
  const { promise, resolve } = Promise.withResolvers()
  async function* deltas() {
    yield* before
    await promise
    yield* after
  }
  return { text: deltas(), release: resolve }
}

/** A response's events, by a parser that is not ours. */
export async function* eventsOf(response) {
  const found = []
  const parser = Sse.makeParser((event) => event._tag === "Event" && found.push(event))
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(chunk)
    for (const { id, data } of found.splice(0)) yield { id, ...JSON.parse(data) }
  }
}

/** Reads up to an event that matches, or to the end, and leaves the stream open. */
export const until = async (events, matches = () => false) => {
  const read = []
  for (let next = await events.next(); !next.done; next = await events.next()) {
    read.push(next.value)
    if (matches(next.value.event)) break
  }
  return read
}

export const all = async (response) => until(eventsOf(await response))
export const tags = (items) => items.map(({ event }) => event._tag)
export const refusal = async (response) => [(await response).status, (await (await response).json()).error.kind]
export const call = (name, order, id) => ({ name, params: { order }, id })

/** Resolves whenever `check` holds after a `ring`. */
export const bell = () => {
  let ringing = Promise.withResolvers()
  return {
    ring: () => {
      ringing.resolve()
      ringing = Promise.withResolvers()
    },
    when: async (check) => {
      while (!check()) await ringing.promise
    },
  }
}
