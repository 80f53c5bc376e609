import { AgentEvent, RunState, textOf } from "@counterfoil/core/promise"
import { expect, test } from "vitest"
import { alone, anyTool, call, database, heldTool, read, replay, said, seen } from "./rig.ts"

const fold = (items) => items.reduce((state, { event }) => RunState.reduce(state, event), RunState.initial)
const stored = (items) => items.filter(({ event }) => !("delta" in event))
const tools = { look: anyTool() }

/** Reads until the first terminal event. */
const untilEnd = async (iterator) => {
  const items = []
  while (!items.some(({ event }) => AgentEvent.isTerminal(event))) items.push((await iterator.next()).value)
  await iterator.return()
  return items
}

/** Deltas that stop before the last until `finish`. */
const heldText = (...deltas) => {
  const { promise, resolve } = Promise.withResolvers()
  const text = (async function* () {
    yield* deltas.slice(0, -1)
    await promise
    yield deltas.at(-1)
  })()
  return { text, finish: resolve }
}

test("from every cursor, on any connection, watch gives exactly the stored events after it", async () => {
  const { join } = database()
  const { session } = await join([call("look", {}, { text: "Let me see. " }), { text: ["a", "b"] }, "c"], { tools })
  const live = [...(await read(session.run("one"))).items, ...(await read(session.run("two"))).items]
  for (const reader of [session, (await join()).session]) {
    for (const [index, { cursor }] of live.entries()) {
      expect((await replay(reader, { after: cursor })).items).toEqual(stored(live.slice(index + 1)))
    }
  }
})

test.each(["the holder's client", "another connection"])(
  "a reader that drops after any event, and reconnects to %s in mid-answer, ends with the same message",
  async (where) => {
    const { join } = database()
    const { text, finish } = heldText("On ", "its ", "way.")
    const { session } = await join([call("look", {}, { text: "Let me see. " }), { text }], { tools })
    const reader = where === "another connection" ? (await join()).session : session
    const run = session.run("go")
    const before = []
    for await (const item of run) if (before.push(item) && item.event.delta === "its ") break
    const { runId } = before[0].event
    const rests = before.map(({ cursor }) => read(reader.watch({ after: cursor, runId })))
    await new Promise(setImmediate)
    finish()
    const state = await run.done
    expect(state.text).toBe("Let me see. On its way.")
    for (const [index, rest] of rests.entries()) {
      const items = [...before.slice(0, index + 1), ...(await rest).items]
      expect(stored(items)).toEqual((await replay(reader)).items)
      for (let end = 1; end <= items.length; end++) expect(state.text).toMatch(fold(items.slice(0, end)).text)
      expect(fold(items)).toEqual(state)
    }
  },
)

test("in the holder's client, a late watcher gets the text so far and then the deltas", async () => {
  const { text, finish } = heldText("On ", "its ", "way.")
  const { session } = await alone([{ text }])
  const run = session.run("go")
  for await (const { event } of run) if (event.delta === "its ") break
  expect(await session.runState()).toMatchObject({ status: "running", text: "On its ", storedLength: 0 })
  const watcher = session.watch({ from: "now" })[Symbol.asyncIterator]()
  expect((await watcher.next()).value.event).toMatchObject({ delta: "On its ", replace: true })
  finish()
  expect((await untilEnd(watcher))[0].event).toEqual({
    _tag: "TextDelta",
    runId: (await run.done).runId,
    delta: "way.",
  })
})

test("watchers that join at every commit of a run see no gap and no repeat", async () => {
  const { join } = database()
  const { session, line } = await join(({ index }) => (index < 8 ? call("look", { index }) : "done"), { tools })
  const other = (await join()).session
  const watchers = []
  line.beforeAppend = () => {
    for (const reader of [session, other]) watchers.push(untilEnd(reader.watch()[Symbol.asyncIterator]()))
  }
  const { items } = await read(session.run("go"))
  expect(watchers).toHaveLength(36)
  for (const watched of await Promise.all(watchers)) expect(stored(watched)).toEqual(stored(items))
})

test("a watcher that stalls for hundreds of commits holds up nobody, and then misses nothing", async () => {
  const wait = heldTool()
  const script = ({ index }) => (index === 0 ? call("wait") : index < 190 ? call("look", { index }) : "done")
  const { session } = await alone(script, { tools: { ...tools, wait } })
  const watcher = session.watch()[Symbol.asyncIterator]()
  const first = watcher.next()
  const run = session.run("go")
  await Promise.all([first, wait.entered])
  wait.finish()
  await run.done
  expect(stored([(await first).value, ...(await untilEnd(watcher))])).toEqual((await replay(session)).items)
})

test("a run whose reader leaves after three deltas finishes and is stored", async () => {
  const { text, finish } = heldText("a", "b", "c", "d")
  const { session } = await alone([{ text }])
  const run = session.run("go")
  for await (const { event } of run) if (event.delta === "c") break
  finish()
  await run.done
  expect(await said(session)).toEqual(["go", "abcd"])
})

test("a reader that stalls is kept a bounded number of items, with all of the text", async () => {
  const text = Array.from({ length: 40_000 }, (_, index) => String(index % 10))
  const { session } = await alone([{ text }])
  const run = session.run("go")
  await run.done
  const { items, all } = await read(run)
  expect(items.length).toBeLessThan(17_000)
  expect(
    all("TextDelta")
      .map(({ delta }) => delta)
      .join(""),
  ).toBe(text.join(""))
  expect(textOf((await session.messages())[1])).toHaveLength(40_000)
})

test("from and runId choose where a watch starts", async () => {
  const { session } = await alone(["a", "b"])
  const [one, two] = [stored((await read(session.run("one"))).items), stored((await read(session.run("two"))).items)]
  expect((await replay(session, { from: "run" })).items).toEqual(two)
  expect((await replay(session, { from: "now" })).items).toEqual([])
  expect((await read(session.watch({ runId: one[0].event.runId }))).items).toEqual(one)
  expect((await read(session.watch({ runId: "none" }))).error._tag).toBe("RunNotFound")
})

test("a cursor that is malformed, from the future, or from an earlier session of the id is refused", async () => {
  const { client, session } = await alone(["a", "b"])
  const { cursor } = (await read(session.run("one"))).items[0]
  await client.delete("s")
  const again = await client.open("s")
  const own = (await read(again.run("two"))).items[0].cursor
  for (const after of ["", "nonsense", cursor, own.replace(".0.", ".99.")]) {
    expect((await replay(again, { after })).error?._tag).toBe("InvalidCursor")
  }
})

test("a watch ends with its abort signal, and fails when the session is deleted", async () => {
  const { join } = database()
  const { session } = await join(["a"])
  const controller = new AbortController()
  const [aborted, deleted] = [read(session.watch({ signal: controller.signal })), read(session.watch())]
  await session.run("go").done
  controller.abort(new Error("gone"))
  expect((await aborted).error.message).toBe("gone")
  await (await join()).client.delete("s")
  expect((await deleted).error._tag).toBe("SessionNotFound")
})

test("runs lists past runs, newest first and a page at a time, each with a cursor that replays it", async () => {
  const { join } = database()
  const { session } = await join(["a", { fail: "refusal" }, { text: "c", hang: true }])
  expect([await session.runs(), await session.runState()]).toEqual([[], RunState.initial])
  await session.run("one").done
  await read(session.run("two"))
  await session.append("between")
  await seen(session.run("three"), "TextDelta")
  const runs = await session.runs()
  expect(runs.map(({ inputPreview, status, text, endedAt }) => [inputPreview, status, text, typeof endedAt])).toEqual([
    ["three", "running", "c", "undefined"],
    ["two", "failed", "", "number"],
    ["one", "completed", "a", "number"],
  ])
  const other = (await join()).session
  expect(await other.runs({ limit: 1, before: runs[0].cursor })).toEqual([runs[1]])
  expect(await other.runs({ before: runs[2].cursor })).toEqual([])
  expect((await replay(other, { after: runs[1].cursor })).events[0]).toMatchObject({ inputPreview: "two" })
})
