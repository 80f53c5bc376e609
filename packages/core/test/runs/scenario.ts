/** Tests of the Effect API, on the test clock. */
import * as Memory from "@counterfoil/adapters/memory"
import { Agent, Session, Store } from "@counterfoil/core"
import { scriptedModel } from "@counterfoil/core/testing"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"

/** A test on the test clock, with every default. `connect` gives what provides one more connection to its database. */
export const scenario = (name, body) =>
  it.effect(name, () => {
    const database = Memory.layer()
    const connect = Effect.map(Layer.build(Layer.fresh(Store.from(database))), Effect.provideContext)
    return Effect.gen(() => body(connect)).pipe(Effect.provide(Layer.fresh(database)))
  })

export const open = Effect.fnUntraced(function* (script, options = {}, id = "s") {
  const model = scriptedModel(script)
  return { model, session: yield* Session.open({ id, agent: yield* Agent.make({ model, ...options }) }) }
})
export const eventsOf = (stream) => Stream.runCollect(Stream.map(stream, ({ event }) => event))
export const only = (tag, events) => events.filter(({ _tag }) => _tag === tag)
export const until = (run, tag) => Stream.runDrain(Stream.takeUntil(run.events, ({ event }) => event._tag === tag))
