import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Logger from "effect/Logger"
import { describe, expect, it } from "vitest"
import { Publisher, Session } from "../../src/index.ts"
import { recordingPublisher, scriptedModel } from "../../src/testing/index.ts"
import { database, drain, hold, tagsOf, texts, toolAgent, turns, WRITES } from "./database.ts"

it("each verb publishes its events once, in order, before it returns", async () => {
  const client = await database().connect()
  const since = () => client.published.splice(0)
  const session = await client.open("s")
  expect(since()).toStrictEqual([{ _tag: "SessionInit", sessionId: "s" }])
  const { entries, leafId } = await session.append(turns(3))
  await client.open("s")
  expect(since()).toStrictEqual([{ _tag: "SessionInit", sessionId: "s", leafId }])
  const target = entries[3].id
  client.link.calls.length = 0
  await session.branch(target)
  expect(since()).toStrictEqual([{ _tag: "SessionBranched", sessionId: "s", fromId: leafId, leafId: target }])
  expect(client.link.calls.filter((name) => WRITES.includes(name))).toEqual([])
  const child = await session.fork({ id: "child" })
  expect(since()).toStrictEqual([
    { _tag: "SessionForked", sessionId: "child", parentId: "s" },
    { _tag: "SessionInit", sessionId: "child", leafId: target },
  ])
  const receipt = await child.compact({ keepTurns: 1, summary: "S" })
  expect(receipt.entries).toMatchObject([{ type: "compaction", id: receipt.leafId, firstKeptId: entries[2].id }])
  expect(since()).toStrictEqual([{ _tag: "SessionCompacted", sessionId: "child", ...receipt }])
  await client.delete("s")
  expect(since()).toStrictEqual([{ _tag: "SessionDeleted", sessionId: "s" }])
  await client.expire({ olderThan: 0 })
  expect(since()).toStrictEqual([{ _tag: "SessionDeleted", sessionId: "child" }])
})

it("a verb that fails, has nothing to do, or is not about the session's life publishes nothing", async () => {
  const client = await database().connect({ agent: { ...toolAgent(), compaction: { model: scriptedModel([" "]) } } })
  const session = await client.open("s")
  client.published.length = 0
  await session.append(turns(1))
  const { tags } = await drain(session.run("hi"))
  expect(tags.filter((tag) => tag.startsWith("Session"))).toEqual([])
  await session.branch(session.leafId)
  await client.get("s")
  expect([await session.compact(), await client.get("none"), await client.delete("none")]).toEqual([
    undefined,
    undefined,
    false,
  ])
  expect(await client.expire({ olderThan: "1 day" })).toEqual([])
  const failures = [
    () => session.branch("none"),
    () => session.fork({ at: "none" }),
    () => session.fork({ id: "s" }),
    () => session.compact({ keepTurns: 1 }),
    () => client.open(""),
  ]
  const errors = []
  for (const fail of failures) errors.push(await fail().catch((error) => error))
  expect(tagsOf(errors)).toEqual([
    "EntryNotFound",
    "EntryNotFound",
    "SessionExists",
    "CompactionFailed",
    "InvalidInput",
  ])
  expect(client.published).toEqual([])
})

const everyVerb = Effect.gen(function* () {
  const session = yield* Session.open({ id: "s" })
  const { entries } = yield* session.append(turns(3))
  yield* session.branch(entries[3].id)
  yield* session.compact({ keepTurns: 1, summary: "S" })
  yield* session.fork({ id: "child" })
  return yield* Session.delete("s")
})

describe("a publisher", () => {
  it.each([
    ["fails", () => Effect.fail("no")],
    ["dies", () => Effect.die("no")],
    ["throws", () => JSON.parse("no")],
    ["interrupts itself", () => Effect.interrupt],
  ])("that %s is logged, and every verb still succeeds", async (_, publish) => {
    const logged = []
    const logger = Logger.layer([Logger.make(({ message }) => logged.push(/Session\w+/.exec(String(message))?.[0]))])
    const layers = [database().link().layer, Publisher.layer(publish), logger]
    expect(await Effect.runPromise(Effect.provide(everyVerb, layers))).toBe(true)
    expect(logged).toEqual(
      ["Init", "Branched", "Compacted", "Forked", "Init", "Deleted"].map((name) => `Session${name}`),
    )
  })

  it("is awaited on the caller's fiber", async () => {
    const fibers = new Set()
    const note = Effect.map(Effect.fiberId, (id) => fibers.add(id))
    const layers = [database().link().layer, Publisher.layer(() => Effect.andThen(Effect.yieldNow, note))]
    const caller = await Effect.runPromise(Effect.provide(Effect.andThen(everyVerb, Effect.fiberId), layers))
    expect([...fibers]).toEqual([caller])
  })

  it("finds the effect done, and can write to the session that it is told of", async () => {
    const seen = []
    const publisher = async ({ _tag, sessionId }) => {
      const session = await client.get(sessionId)
      seen.push([_tag, (await session?.entries())?.length])
      await session?.append({ kind: "told", data: _tag })
    }
    const client = await database().connect({ publisher, gateWait: 0 })
    const session = await client.open("s")
    await session.append(turns(2))
    await session.compact({ keepTurns: 1, summary: "S" })
    await session.fork()
    await session.branch(undefined)
    await client.delete("s")
    expect(seen).toEqual([
      ["SessionInit", 0],
      ["SessionCompacted", 6],
      ["SessionForked", 7],
      ["SessionInit", 8],
      ["SessionBranched", 7],
      ["SessionDeleted", undefined],
    ])
  })
})

describe("an interruption", () => {
  const verbs = {
    open: [() => Session.open({ id: "new" }), (db) => db.rows.has("new"), ["SessionInit"]],
    fork: [(session) => session.fork({ id: "new" }), (db) => db.rows.has("new"), ["SessionForked", "SessionInit"]],
    compact: [
      (s) => s.compact({ keepTurns: 1, summary: "SUM" }),
      (db) => db.text().includes('"SUM"'),
      ["SessionCompacted"],
    ],
    delete: [() => Session.delete("s"), (db) => !db.rows.has("s"), ["SessionDeleted"]],
  }

  it.each(Object.keys(verbs))("at any store call of %s never comes between effect and publication", async (name) => {
    const [act, happened, events] = verbs[name]
    const outcomes = new Set()
    for (let at = 0, reached = true; reached; at++) {
      const [db, publisher] = [database(), recordingPublisher()]
      const link = db.link()
      const program = Effect.gen(function* () {
        const session = yield* Session.open({ id: "s" })
        yield* session.append(turns(2))
        publisher.events.length = link.calls.length = 0
        const fiber = yield* Effect.forkChild(act(session))
        link.around = (_name, apply) =>
          Effect.tap(apply, () => Effect.sync(() => link.calls.length === at + 1 && fiber.interruptUnsafe()))
        yield* Fiber.await(fiber)
      })
      await Effect.runPromise(Effect.provide(program, [link.layer, publisher.layer]))
      reached = link.calls.length > at
      outcomes.add(happened(db))
      expect(tagsOf(publisher.events), `call ${at}`).toEqual(happened(db) ? events : [])
      expect(db.logs.size, `call ${at}`).toBeLessThanOrEqual(db.rows.size)
    }
    expect(outcomes).toEqual(new Set([false, true]))
  })
})

describe("while the summariser works", () => {
  const compacting = async (meanwhile) => {
    const model = scriptedModel(async () => (await meanwhile(client, other), "S"))
    const client = await database().connect({ agent: { model } })
    const [session, other] = [await client.open("s"), await client.open("s")]
    await session.append(turns(2))
    client.published.length = 0
    return { client, session, receipt: await session.compact({ keepTurns: 0 }).catch((error) => error) }
  }

  it("what is appended is kept, after the summary", async () => {
    const { session } = await compacting((_, other) => other.append("meanwhile"))
    expect(texts(await session.messages())).toEqual([expect.stringMatching(/^Summary/), "meanwhile"])
  })

  it("a new branch makes the summary stale: it is neither stored nor published", async () => {
    const { client, session, receipt } = await compacting((_, other) =>
      other.branch(undefined).then(() => other.append("x")),
    )
    expect([receipt, texts(await session.messages())]).toEqual([undefined, ["x"]])
    expect(tagsOf(client.published)).toEqual(["SessionBranched"])
  })

  it("a delete is final", async () => {
    const { client, receipt } = await compacting((own) => own.delete("s"))
    expect([receipt._tag, ...tagsOf(client.published)]).toEqual(["SessionNotFound", "SessionDeleted"])
  })
})

it("two clients that create one id at once share one session", async () => {
  const db = database()
  const [slow, quick] = [await db.connect(), await db.connect()]
  const held = hold(slow.link, "putSession")
  const opening = slow.open("s")
  await held.reached
  const { leafId } = await (await quick.open("s")).append("first")
  held.release()
  await opening
  expect(slow.published).toEqual([{ _tag: "SessionInit", sessionId: "s", leafId }])
})
