import { StoreError } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { expect, it } from "vitest"
import { batched } from "../src/batch.ts"
import { failure, run, times, together } from "./connect.ts"

const doubler = (before = async (_requests) => {}) => {
  const sent = []
  const call = batched(async (requests) => {
    sent.push(requests)
    await before(requests)
    return (request) => Effect.succeed(request * 2)
  }, StoreError.from)
  return { sent, call }
}

it("sends calls that arrive together once, and gives each its own answer", async () => {
  const { sent, call } = doubler()
  expect(await together([call(1), call(2), call(3)])).toEqual([2, 4, 6])
  expect(sent).toEqual([[1, 2, 3]])
})

it("neither adds a call to a batch that is in flight, nor makes it wait for one", async () => {
  const [inFlight, release] = [Promise.withResolvers(), Promise.withResolvers()]
  const { sent, call } = doubler(async ([first]) => first === 1 && (inFlight.resolve(), release.promise))
  const stuck = run(call(1))
  await inFlight.promise
  expect(await run(call(2))).toBe(4)
  release.resolve()
  expect(await stuck).toBe(2)
  expect(sent).toEqual([[1], [2]])
})

it("fails every call of a failed batch, and goes on with the next", async () => {
  const { call } = doubler(async ([first]) => first === 1 && Promise.reject(new Error("lost")))
  const errors = await Promise.all([failure(call(1)), failure(call(2))])
  expect(errors).toMatchObject([{ message: "lost" }, { message: "lost" }])
  expect(await run(call(3))).toBe(6)
})

it("bounds a batch by count and by size", async () => {
  const { sent, call } = doubler()
  await Promise.all(times(1001, (index) => run(call(index))))
  await together(times(5, (index) => call(index, 2 ** 20)))
  expect(sent.map((batch) => batch.length)).toEqual([1000, 1, 2, 2, 1])
})

it("sends an oversized call alone", async () => {
  const { sent, call } = doubler()
  await together([call(1, 10), call(2, 2 ** 25), call(3, 10)])
  expect(sent).toEqual([[1], [2], [3]])
})

it("answers the others when a call is interrupted in flight", async () => {
  const [inFlight, release] = [Promise.withResolvers(), Promise.withResolvers()]
  const { call } = doubler(() => (inFlight.resolve(), release.promise))
  const [fiber, other] = [Effect.runFork(call(1)), run(call(2))]
  await inFlight.promise
  await run(Fiber.interrupt(fiber))
  release.resolve()
  expect(await other).toBe(4)
})

it("does not send a call that was interrupted first", async () => {
  const { sent, call } = doubler()
  const interrupted = run(Fiber.interrupt(Effect.runFork(call(1))))
  await Promise.all([run(call(2)), interrupted])
  expect(sent).toEqual([[2]])
})
