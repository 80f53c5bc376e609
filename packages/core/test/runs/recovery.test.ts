import { expect, test, vi } from "vitest"
import { anyTool, brief, call, database, heldTool, read, replay, seen, SHORT } from "./rig.ts"

/** Plays a script up to its call of `stuck`, and kills the holder there. */
const crashed = async (script, tools = {}, options = {}) => {
  const db = database()
  const stuck = heldTool(options.stuck)
  const holder = await db.join(script, { tools: { ...tools, stuck } }, { ...SHORT, ...options.settings })
  const run = holder.session.run("go")
  const context = await stuck.entered
  await options.before?.(run)
  await holder.crash()
  return { ...db, context }
}

const eventually = (ask) => expect.poll(ask, { interval: 10, timeout: 30_000 })

test("another connection resumes with the iteration and usage, and finished tools do not run again", async () => {
  const pay = anyTool(() => "paid")
  const usage = { inputTokens: 10 }
  const { join, context } = await crashed([call("pay", {}, { usage }), call("stuck", {}, { usage })], { pay })
  const stuck = anyTool()
  const { session, model } = await join([{ text: "done", usage }], { tools: { pay, stuck } })
  const { events, all, last } = await read(session.resume())
  expect(events[0]).toMatchObject({ resumes: context.runId, usage: { inputTokens: 20 }, inputPreview: "" })
  expect(all("TurnStarted").map(({ iteration }) => iteration)).toEqual([2, 3])
  expect([last.totalUsage, await session.usage()]).toEqual([{ inputTokens: 30 }, { inputTokens: 30 }])
  expect(brief(model.requests[0].messages).filter((line) => line.startsWith("tool"))).toEqual([
    'tool: pay="paid"',
    expect.stringContaining("Outcome unknown"),
  ])
  expect([pay.calls.length, stuck.calls.length]).toEqual([1, 0])
  expect((await session.runs()).map(({ status }) => status)).toEqual(["completed", "abandoned"])
})

test("an idempotent tool runs again, with the same idempotency key", async () => {
  const { join, context } = await crashed([call("stuck")])
  const stuck = anyTool((_, { idempotencyKey }) => idempotencyKey, { idempotent: true })
  const { session } = await join(["done"], { tools: { stuck } })
  expect((await read(session.resume())).all("ToolResult")).toMatchObject([{ output: context.idempotencyKey }])
})

test("the loop's memory survives: a model that was warned before the crash is stopped after it", async () => {
  const db = database()
  const tools = { look: anyTool() }
  const holder = await db.join([call("look"), call("look"), call("look"), { text: "hm", hang: true }], { tools }, SHORT)
  await seen(holder.session.run("go"), "TextDelta")
  await holder.crash()
  const { session, model } = await db.join(() => call("look"), { tools })
  await expect(session.resume().done).rejects.toMatchObject({ _tag: "DoomLoop" })
  expect(model.requests).toHaveLength(1)
})

test("the turn limit counts the turns before the crash", async () => {
  const look = anyTool()
  const { join } = await crashed([call("look"), call("stuck")], { look })
  const { session, model } = await join(({ index }) => call("look", { index }), { tools: { look }, maxTurns: 3 })
  await expect(session.resume().done).rejects.toMatchObject({ _tag: "TurnLimit" })
  expect(model.requests).toHaveLength(1)
})

test("new input takes over, and closes the open call as unknown", async () => {
  const { session } = await (await crashed([call("stuck")])).join(["ok"])
  await session.run("hello?").done
  expect(brief(await session.messages()).slice(2)).toEqual(["tool: stuck=unknown", "user: hello?", "assistant: ok"])
})

test("a steer that the dead holder never saw reaches the resumed run", async () => {
  const { session, model } = await (await crashed([call("stuck")])).join(["ok"])
  expect(await session.steer("in blue")).toBe("joined")
  await session.resume().done
  expect(brief(model.requests[0].messages).at(-1)).toBe("user: in blue")
})

test("abandoned finds the sessions that lost their holder, and no others", async () => {
  const { join } = await crashed([call("stuck")])
  const wait = heldTool()
  const { client, session } = await join([call("wait"), { fail: "refusal" }, "fine", "resumed"], { tools: { wait } })
  ;(await client.open("running")).run("go")
  await wait.entered
  await read((await client.open("failed")).run("go"))
  await (await client.open("completed")).run("go").done
  await eventually(() => client.abandoned()).toEqual(["s"])
  expect(await client.abandoned({ prefix: "r" })).toEqual([])
  expect(await session.runState()).toMatchObject({ status: "abandoned", error: { kind: "Abandoned" } })
  await session.resume().done
  expect(await client.abandoned()).toEqual([])
})

test("of two workers that resume at once, one does the work", async () => {
  const { join } = await crashed([call("stuck")])
  const workers = [await join(["ok"]), await join(["ok"])]
  const reads = await Promise.all(workers.map(({ session }) => read(session.resume())))
  expect(new Set(reads.map(({ error }) => error?._tag ?? "ran"))).toEqual(new Set(["NothingToResume", "ran"]))
})

test("a run that was cancelled after its holder died is not offered to a worker", async () => {
  const { join } = await crashed([call("stuck")], {}, { settings: { lease: 60_000 } })
  const { client, session } = await join()
  expect(await session.cancel("never mind")).toBe(true)
  using _ = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 600_000)
  expect(await client.abandoned()).toEqual([])
  expect((await session.runState()).status).toBe("cancelled")
})

test("a watcher ends the run of a dead holder in the log, where a worker still finds it", async () => {
  const { join, context } = await crashed([call("stuck")])
  const { client, session } = await join()
  const watched = await read(session.watch({ runId: context.runId }))
  expect(watched.last).toMatchObject({ _tag: "RunFailed", errorKind: "Abandoned" })
  expect((await replay(session)).items).toEqual(watched.items)
  expect(await client.abandoned()).toEqual(["s"])
})

test("a read-only watcher reports a dead holder, and writes nothing", async () => {
  const { join, context } = await crashed([call("stuck")])
  const { session, line } = await join()
  const { last } = await read(session.watch({ runId: context.runId, readOnly: true }))
  expect([last.errorKind, line.appends]).toEqual(["Abandoned", []])
})
