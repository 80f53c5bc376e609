import { Agent, Session } from "@counterfoil/core"
import { scriptedModel } from "@counterfoil/core/testing"
import { describe, expect } from "@effect/vitest"
import * as AiError from "effect/ai/AiError"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/testing/TestClock"
import { eventsOf, only, open, scenario, until } from "./scenario.ts"

describe("the Effect API", () => {
  scenario("the agent takes the model in context, and each read of a run's stream is a run", function* () {
    const agent = yield* Effect.provide(
      Agent.make({ system: "Be brief." }),
      scriptedModel(["a", "b"], { name: "small" }),
    )
    const run = (yield* Session.open({ agent })).run("go")
    const events = [...(yield* eventsOf(run)), ...(yield* eventsOf(run))]
    expect(only("RunStarted", events)).toMatchObject([{ model: "small" }, { model: "small" }])
    expect(only("TextComplete", events)).toMatchObject([{ content: "a" }, { content: "b" }])
  })

  scenario("after RunFailed the stream fails with the typed error", function* () {
    const { session } = yield* open([], { admit: () => Effect.succeed("no") })
    const tags = []
    const error = yield* Effect.flip(
      Stream.runForEach(session.run("go"), ({ event }) => Effect.succeed(tags.push(event._tag))),
    )
    expect([tags, error._tag, error.reason]).toEqual([["InputRejected", "RunFailed"], "InputRejected", "no"])
  })

  scenario("interrupting the reader only detaches", function* () {
    const { session } = yield* open(() => Effect.as(Effect.sleep("1 minute"), "late"))
    const reader = yield* Effect.forkChild(eventsOf(session.run("go")))
    yield* TestClock.adjust("30 seconds")
    yield* Fiber.interrupt(reader)
    yield* TestClock.adjust("31 seconds")
    expect(yield* session.runState()).toMatchObject({ status: "completed", text: "late" })
  })

  scenario("closing the store's layer cancels its runs", function* (connect) {
    yield* Effect.scoped(
      Effect.gen(function* () {
        const { session } = yield* (yield* connect)(open([{ text: "par", hang: true }]))
        yield* until(yield* session.start({ input: "go" }), "TextDelta")
      }),
    )
    expect(yield* (yield* Session.open({ id: "s" })).runState()).toMatchObject({ status: "cancelled", text: "par" })
  })
})

describe("the defaults", () => {
  scenario(
    "a quiet run keeps its lease, a waiter gives up after 30 s, and a cancel arrives in 1 s",
    function* (connect) {
      const { session } = yield* open([{ text: "par", hang: true }])
      const run = yield* session.start({ input: "one" })
      yield* until(run, "TextDelta")
      const other = (yield* (yield* connect)(open([]))).session
      const waiter = yield* other.start({ input: "two" })
      yield* TestClock.adjust("31 seconds")
      expect(yield* Effect.flip(waiter.done)).toMatchObject({ _tag: "SessionGateTimeout", waitedMs: 30_000 })
      expect((yield* other.runState()).status).toBe("running")
      yield* other.cancel()
      yield* TestClock.adjust("1 second")
      expect((yield* run.done).status).toBe("cancelled")
    },
  )

  scenario("a model may think for 192 s, and fails the run after 5 silent minutes", function* () {
    const { session } = yield* open(() => Effect.as(Effect.sleep("192 seconds"), { text: "hm", hang: true }))
    const run = yield* session.start({ input: "go" })
    yield* TestClock.adjust("491 seconds")
    expect((yield* session.runState()).status).toBe("running")
    yield* TestClock.adjust("2 seconds")
    expect(yield* Effect.flip(run.done)).toMatchObject({ _tag: "ModelError", reason: "Silent" })
  })

  const timesOf = Effect.fnUntraced(function* (failures) {
    const times = []
    const { session } = yield* open(({ index }) =>
      Effect.map(
        Clock.currentTimeMillis,
        (now) => (times.push(now), failures[index] ? { fail: failures[index] } : "ok"),
      ),
    )
    const run = yield* session.start({ input: "go" })
    yield* TestClock.adjust("1 minute")
    yield* Effect.exit(run.done)
    return { waits: times.slice(1).map((time, index) => time - times[index]), state: yield* session.runState() }
  })
  const limited = (seconds) => new AiError.RateLimitError({ retryAfter: Duration.seconds(seconds) })

  scenario("retries wait up to 1, 2, 4 and 8 s", function* () {
    const { waits, state } = yield* timesOf(Array(4).fill("retry"))
    expect(waits).toEqual(
      [1000, 2000, 4000, 8000].map((most) => expect.toSatisfy((ms) => ms >= most / 2 && ms <= most)),
    )
    expect(state.text).toBe("ok")
  })

  scenario("Retry-After replaces the wait", function* () {
    expect(yield* timesOf([limited(20), limited(3)])).toMatchObject({ waits: [20_000, 3000], state: { text: "ok" } })
  })

  scenario("a Retry-After of an hour fails the run, and does not hold the session", function* () {
    expect(yield* timesOf([limited(3600)])).toMatchObject({ waits: [], state: { status: "failed" } })
  })

  scenario("an open breaker tries again after 5 minutes", function* () {
    const model = scriptedModel(() => "")
    const { session } = yield* open(() => "an answer", { compaction: { maxTokens: 20, maxFailures: 1, model } })
    yield* session.append(["q".repeat(400), { role: "assistant", content: "a" }])
    const tries = []
    for (const wait of [0, "299 seconds", "2 seconds"]) {
      yield* TestClock.adjust(wait)
      tries.push(only("CompactionTriggered", yield* eventsOf(session.run("go"))).length)
    }
    expect(tries).toEqual([1, 0, 1])
  })
})

describe("a loop of your own", () => {
  const own = (run) => Session.open({ agent: { provider: "own", model: "counter", run } })

  scenario("gets receipts, signals and its snapshot back", function* () {
    const session = yield* own(
      Effect.fnUntraced(function* (context) {
        for (let count = (context.snapshot ?? 0) + 1; ; count++) {
          if (count === 2) yield* session.pause()
          const messages = { role: "assistant", content: String(count) }
          if (!(yield* context.endTurn({ messages, snapshot: count, finishReason: "stop", more: count < 4 }))) return
        }
      }),
    )
    const items = yield* Stream.runCollect(session.run("count"))
    expect(items.filter(({ receipt }) => receipt)).toHaveLength(3)
    expect(yield* session.runState()).toMatchObject({ status: "paused", text: "12" })
    yield* eventsOf(session.resume())
    expect(yield* session.runState()).toMatchObject({ status: "completed", text: "34", iteration: 4 })
  })

  scenario("that returns early completes, and one that fails or dies gives an AgentError", function* () {
    expect((yield* eventsOf((yield* own(() => Effect.void)).run("go"))).at(-1)._tag).toBe("RunCompleted")
    for (const run of [() => Effect.fail("oops"), () => Effect.die("oops")]) {
      const session = yield* own(run)
      expect(yield* Effect.flip(eventsOf(session.run("go")))).toMatchObject({ _tag: "AgentError", cause: "oops" })
      expect((yield* session.runState()).status).toBe("failed")
    }
  })
})

describe("expire", () => {
  const ids = Effect.map(Session.list(), ({ sessions }) => sessions.map(({ id }) => id))

  scenario("goes by the last activity, within a prefix", function* () {
    const [, used] = yield* Effect.forEach(["a-idle", "a-used", "b-idle"], (id) => Session.open({ id }))
    yield* TestClock.adjust("20 days")
    yield* used.append("still here")
    yield* TestClock.adjust("20 days")
    yield* Session.open({ id: "a-new" })
    yield* Session.open({ id: "a-idle" })
    expect(yield* Session.expire({ olderThan: "30 days", prefix: "a-" })).toEqual(["a-idle"])
    expect(yield* ids).toEqual(["a-new", "a-used", "b-idle"])
    expect(yield* used.entries()).toHaveLength(1)
  })

  scenario("skips a session that is held, here or elsewhere, until its run has ended", function* (connect) {
    const { session } = yield* open([{ text: "par", hang: true }])
    yield* until(yield* session.start({ input: "go" }), "TextDelta")
    yield* TestClock.adjust("1 minute")
    const expire = Session.expire({ olderThan: "1 second" })
    expect([yield* expire, yield* (yield* connect)(expire)]).toEqual([[], []])
    yield* session.cancel()
    yield* TestClock.adjust("2 seconds")
    expect([yield* expire, yield* ids]).toEqual([["s"], []])
    expect((yield* Effect.flip(session.append("hello?")))._tag).toBe("SessionNotFound")
  })

  scenario("deletes nothing without a usable age", function* () {
    yield* Session.open({ id: "s" })
    for (const olderThan of [undefined, -1, NaN, "soon", "-3 days", null, ""]) {
      expect((yield* Effect.flip(Session.expire({ olderThan })))._tag).toBe("InvalidInput")
    }
    expect(yield* ids).toEqual(["s"])
  })
})
