import { Store } from "@counterfoil/core"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Layer, Logger } from "effect"
import { TestClock } from "effect/testing"

const never = () => new Promise(() => {})

const used = Effect.fnUntraced(function* (adapter) {
  const fiber = yield* Effect.forkChild(Effect.scoped(Layer.build(Store.fromPromise(adapter))))
  while (fiber.pollUnsafe() === undefined) yield* TestClock.adjust("10 seconds")
  return yield* Fiber.join(fiber)
})

it.effect("an adapter that never connects is unavailable", () =>
  Effect.gen(function* () {
    expect(yield* Effect.flip(used(never))).toMatchObject({ _tag: "StoreError", reason: "Unavailable" })
  }),
)

it.effect("an adapter that never closes is logged and left", () =>
  Effect.gen(function* () {
    const logged = []
    const logger = Logger.layer([Logger.make(({ message }) => logged.push(String(message)))])
    yield* Effect.provide(used({ maxRecordBytes: 4096, close: never }), logger)
    expect(logged).toEqual([expect.stringContaining("did not close")])
  }),
)
