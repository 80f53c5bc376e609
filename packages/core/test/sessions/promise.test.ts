import { getEventListeners } from "node:events"
import { describe, expect, it } from "vitest"
import { connect, EntryNotFound, StoreError } from "../../src/promise/index.ts"
import { scriptedModel } from "../../src/testing/index.ts"
import { database, drain, hold, texts, toolAgent, turns } from "./database.ts"

/** An agent that says a word and then hangs, and a run of it that has got that far. */
const hanging = () => ({ model: scriptedModel([{ text: "so far", hang: true }]) })
const speaking = (run) => new Promise((resolve) => run.on("TextDelta", resolve))

/** A class, since an adapter's methods may need their `this`. */
class Adapter {
  maxRecordBytes = 4096
  closed = 0
  constructor(db) {
    for (const [name, operation] of Object.entries(db.operations)) {
      this[name] = async function (...args) {
        if (this.closed > 0) throw new StoreError({ reason: "Misconfigured", message: "Used after close." })
        return operation(...args)
      }
    }
  }
  async close() {
    this.closed += 1
  }
}

describe("a PromiseStore", () => {
  it("carries a tool turn, and is closed once by `await using`, after the ending of a live run is stored", async () => {
    const db = database(4096)
    const store = new Adapter(db)
    let session
    {
      await using client = await connect({ store: async () => store, agent: toolAgent() })
      expect((await (await client.open("s")).run("x".repeat(9000)).done).text).toBe("done")
      session = await client.open("s", { agent: hanging() })
      await speaking(session.run("more"))
    }
    expect(store.closed).toBe(1)
    expect(await (await (await db.connect()).get("s")).runState()).toMatchObject({
      status: "cancelled",
      text: "so far",
    })
    for (const use of [() => session.messages(), () => session.append("x"), () => session.run("x").done]) {
      await expect(use()).rejects.toMatchObject({ _tag: "ClientClosed" })
    }
  })

  it("is closed only once a fork that is being written is whole or gone", async () => {
    const db = database(4096)
    const store = new Adapter(db)
    const client = await connect({ store })
    const session = await client.open("s")
    await session.append(turns(1))
    const append = store.append.bind(store)
    store.append = async (...args) => {
      void client.close()
      await new Promise(setImmediate)
      return append(...args)
    }
    const forked = await session.fork({ id: "child" }).then(Boolean, () => false)
    await client.close()
    expect([db.rows.size, db.logs.size]).toEqual(forked ? [2, 2] : [1, 1])
  })

  it("has any rejection or throw retried as Unknown, with the cause kept and the password hidden", async () => {
    const store = new Adapter(database())
    const cause = new Error("cannot reach db://me:hunter2@localhost/x")
    let calls = 0
    store.listSessions = () => {
      if (calls++ === 0) throw cause
      return Promise.resolve([])
    }
    store.getSession = () => Promise.reject(cause)
    await using patient = await connect({ store })
    expect([await patient.list(), calls]).toEqual([{ sessions: [] }, 2])
    await using hasty = await connect({ store, storeRetry: 0 })
    const message = "cannot reach db://me:***@localhost/x"
    await expect(hasty.open("s")).rejects.toMatchObject({ _tag: "StoreError", reason: "Unknown", message, cause })
  })

  it("that cannot be opened, or whose records are too small, makes connect reject", async () => {
    await expect(connect({ store: () => Promise.reject(new Error("no route")) })).rejects.toBeInstanceOf(StoreError)
    const store = Object.assign(new Adapter(database()), { maxRecordBytes: 100 })
    await expect(connect({ store })).rejects.toMatchObject({ reason: "Misconfigured" })
    expect(store.closed).toBe(1)
  })
})

it("an error is a real Error of its exported class, with a tag and the session's name", async () => {
  const session = await (await database().connect()).open("s")
  const error = await session.branch("none").catch((thrown) => thrown)
  expect([error instanceof Error, error instanceof EntryNotFound]).toEqual([true, true])
  expect(error).toMatchObject({ _tag: "EntryNotFound", name: "EntryNotFound", sessionId: "s" })
  expect(error.message).toBe('Session "s" has no entry "none".')
})

it.each([{ lease: 0 }, { lease: Infinity }, { gateWait: "soon" }, { maxDepth: -1 }])(
  "the setting %j is refused by name",
  async (bad) => {
    const message = expect.stringContaining(Object.keys(bad)[0])
    await expect(database().connect(bad)).rejects.toMatchObject({ _tag: "InvalidInput", message })
  },
)

it("leaving the loop only detaches: the run is stored whole", async () => {
  const session = await (await database().connect({ agent: toolAgent() })).open()
  const run = session.run("hi")
  for await (const { event } of run) if (event._tag === "RunStarted") break
  expect([(await run.done).status, (await session.entries()).length]).toEqual(["completed", 4])
})

describe("an AbortSignal", () => {
  const reason = new Error("enough")

  it("that is already aborted stops each verb before any store call", async () => {
    const client = await database().connect({ agent: toolAgent() })
    const session = await client.open("s")
    const options = { signal: AbortSignal.abort(reason) }
    client.link.calls.length = 0
    const verbs = [
      client.open("t", options),
      client.delete("s", options),
      session.append("x", options),
      session.fork(options),
    ]
    for (const verb of verbs) await expect(verb).rejects.toBe(reason)
    expect((await drain(session.run("hi", options))).tags).toEqual(["RunCancelled"])
    expect(client.link.calls).toEqual([])
  })

  it("cancels a run, ends a watcher, and stops a wait for the gate", async () => {
    const session = await (await database().connect({ agent: hanging() })).open()
    const [running, waiting] = [new AbortController(), new AbortController()]
    const run = session.run("hi", running)
    await speaking(run)
    const [appending, watching] = [session.append("never", waiting), drain(session.watch({ signal: waiting.signal }))]
    waiting.abort(reason)
    await expect(appending).rejects.toBe(reason)
    expect((await watching).error).toBe(reason)
    running.abort("the user left")
    expect((await drain(run)).items.at(-1).event).toMatchObject({ _tag: "RunCancelled", reason: "the user left" })
    expect(texts(await session.messages())).toEqual(["hi", "so far"])
  })

  it("lets a write that has begun finish whole", async () => {
    const client = await database(4096).connect()
    const session = await client.open()
    const [held, controller] = [hold(client.link, "append"), new AbortController()]
    const appending = session.append("x".repeat(9000), controller)
    await held.reached
    controller.abort(reason)
    held.release()
    await expect(appending).rejects.toBe(reason)
    expect(await session.entries()).toHaveLength(1)
  })

  it("that outlives its verbs keeps none of their listeners", async () => {
    const session = await (await database().connect({ agent: toolAgent() })).open()
    const { signal } = new AbortController()
    await session.run("hi", { signal }).done
    await Array.fromAsync(session.watch({ follow: false, signal }))
    await session.append("x", { signal })
    expect(getEventListeners(signal, "abort")).toEqual([])
  })
})
