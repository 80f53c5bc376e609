/** One database with any number of connections, each of which can be stalled or cut, and ways to read runs. */
import * as Memory from "@counterfoil/adapters/memory"
import { Store, StoreError } from "@counterfoil/core"
import { connect, textOf, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { onTestFinished } from "vitest"
import { z } from "zod"
import { drain } from "../sessions/database.ts"

/** A connection whose `beforeAppend` is awaited before each append, and that refuses everything once it is `cut`. */
const wire = (database) => {
  const line = { cut: false, appends: [], beforeAppend: undefined }
  const refused = new StoreError({ reason: "Denied", message: "The process is gone." })
  const layer = Store.layer(
    Effect.gen(function* () {
      const store = yield* Store
      const append = (log, seq, data) =>
        Effect.promise(async () => line.beforeAppend?.(data)).pipe(
          Effect.andThen(() => (line.cut ? Effect.fail(refused) : store.append(log, seq, data))),
          Effect.tap((stored) => Effect.sync(() => stored && line.appends.push(data))),
        )
      return { ...store, append }
    }),
  )
  return { line, layer: layer.pipe(Layer.provide(Layer.fresh(database))) }
}

/** A new database. `join` connects to it and opens the session "s" with an agent that follows the script. */
export const database = () => {
  const store = Memory.layer()
  const join = async (script = [], agent = {}, { model: names, ...options } = {}) => {
    const { line, layer } = wire(store)
    const model = scriptedModel(script, names)
    const client = await connect({ store: layer, agent: { model, modelRetryDelay: 0, ...agent }, ...options })
    onTestFinished(() => client.close())
    const crash = () => {
      line.cut = true
      return client.close()
    }
    return { client, session: await client.open("s"), model, line, crash }
  }
  return { store, join }
}

/** One connection to a new database. */
export const alone = (script, agent, options) => database().join(script, agent, options)

/** A lease for a holder that is about to die, so that a test need not wait for it. */
export const SHORT = { lease: 30 }

/** All that a stream gave, and the error that it ended with. */
export const read = async (stream) => {
  const { items, error, tags } = await drain(stream)
  const events = items.map(({ event }) => event)
  const all = (tag) => events.filter(({ _tag }) => _tag === tag)
  return { items, events, error, all, tags: tags.join(" "), last: events.at(-1) }
}

/** The stored events of a session. */
export const replay = (session, options) => read(session.watch({ follow: false, ...options }))

/** The first event of a run with that tag. */
export const seen = (run, tag) => new Promise((resolve) => run.on(tag, resolve))

/** A reply that calls one tool. */
export const call = (name, params = {}, rest = {}) => ({ calls: [{ name, params }], ...rest })

/** A tool that takes any object, and keeps the arguments of its calls in `calls`. */
export const anyTool = (execute = () => "ok", options = {}) => {
  const calls = []
  const recording = (args, context) => {
    calls.push(args)
    return execute(args, context)
  }
  return Object.assign(tool({ inputSchema: z.looseObject({}), execute: recording, ...options }), { calls })
}

/** A tool that stays in its call until `finish`. `entered` gives the call's context. */
export const heldTool = (options) => {
  const [entered, result] = [Promise.withResolvers(), Promise.withResolvers()]
  const held = anyTool((_, context) => {
    entered.resolve(context)
    return result.promise
  }, options)
  return Object.assign(held, { entered: entered.promise, finish: result.resolve })
}

const briefPart = (part) => {
  if (part.type === "tool-call") return `${part.name}()`
  return part.type === "tool-result"
    ? `${part.name}=${part.status ?? JSON.stringify(part.result)}`
    : (part.text ?? "file")
}

/** Messages of ours or of a prompt, a line each. */
export const brief = (messages) =>
  messages.map(
    ({ role, content }) => `${role}: ${typeof content === "string" ? content : content.map(briefPart).join(" ")}`,
  )

/** The text of each message on the session's path. */
export const said = async (session) => (await session.messages()).map(textOf)
