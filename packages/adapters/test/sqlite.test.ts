import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { DatabaseSync } from "node:sqlite"
import { setImmediate as nextTurn } from "node:timers/promises"
import * as Sqlite from "@counterfoil/adapters/sqlite"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import { expect, it, onTestFinished, vi } from "vitest"
import { freshStoreUrl } from "../../../servers/stores.ts"
import { open } from "../src/sqlite/file.ts"
import { connect, everything, firstPage, inProcess, random, refusal, row, run, times, together } from "./connect.ts"

const freshPath = async () => (await freshStoreUrl("sqlite")).slice("sqlite:".length)

const fresh = async () => {
  const path = await freshPath()
  const store = await connect(Sqlite.layer({ path }))
  const raw = new DatabaseSync(path)
  onTestFinished(() => raw.close())
  const value = (sql) => Object.values(raw.prepare(sql).get())[0]
  const onDisk = (text) => [path, `${path}-wal`].some((file) => readFileSync(file).includes(text))
  return { path, store, raw, value, onDisk }
}

const spy = (method) => {
  const calls = vi.spyOn(DatabaseSync.prototype, method)
  onTestFinished(() => calls.mockRestore())
  return () => calls.mock.calls.map(([sql]) => sql)
}

it("syncs each commit to a write-ahead log", async () => {
  const db = open(await freshPath(), true)
  const settings = ["journal_mode", "synchronous", "fullfsync"].map((name) => db.prepare(`PRAGMA ${name}`).get()[name])
  db.close()
  expect(settings).toEqual(["wal", 2, 1])
})

it("commits writes that arrive together once, and only one of them wins a slot", async () => {
  const { store } = await fresh()
  const executed = spy("exec")
  const won = await together(times(64, (index) => store.append(`log${index % 32}`, 0, `text ${index}`)))
  expect(won).toEqual(times(64, (index) => index < 32))
  expect(executed().filter((sql) => sql === "COMMIT")).toHaveLength(1)
})

it("connects to a ready file and reads it while another connection writes", async () => {
  const { path, raw } = await fresh()
  raw.exec("BEGIN IMMEDIATE")
  expect(await run((await connect(Sqlite.layer({ path }))).getSession("a"))).toBeUndefined()
})

it("waits for a lock without blocking the event loop", async () => {
  const { store, raw } = await fresh()
  raw.exec("BEGIN IMMEDIATE")
  const executed = spy("exec")
  const appended = run(store.append("log", 0, "x"))
  while (executed().length < 3) await nextTurn()
  raw.exec("COMMIT")
  expect(await appended).toBe(true)
})

it("uses an index for every statement", async () => {
  const { store, raw } = await fresh()
  const prepared = spy("prepare")
  await together([store.putSession(row("a"), undefined), store.append("a", 0, "x"), store.append("b", 0, "x")])
  await together([store.putSession(row("a", "v2"), "v1"), store.getSession("a"), store.listSessions(firstPage)])
  await together([store.read("a", everything), store.read("a", { ...everything, reverse: true })])
  await together([store.deleteLog("a"), store.deleteSession("a", "v2")])
  const queries = prepared().filter((sql) => sql.includes("WHERE"))
  expect(queries.length).toBeGreaterThan(10)
  for (const sql of queries) {
    for (const { detail } of raw.prepare(`EXPLAIN QUERY PLAN ${String(sql)}`).all())
      expect(detail, sql).toMatch(/^SEARCH/)
  }
})

it("erases every byte of a deleted log, however logs are interleaved and space is reused", async () => {
  const { store, onDisk, value } = await fresh()
  const next = random(1)
  const live = new Map<string, Array<unknown>>(times(30, (index) => [`log${index}`, []]))
  const grow = (count) =>
    times(count, () => {
      const [log, records] = [...live][Math.floor(next() * live.size)]
      const data = `<é ${log}>`.repeat(next() < 0.01 ? 4000 + next() * 4000 : 5 + next() * 250)
      return store.append(log, records.push({ seq: records.length, data }) - 1, data)
    })
  await together(grow(2500))
  for (const [log, records] of live) {
    expect(await run(store.read(log, everything))).toEqual(records)
    expect(onDisk(`<é ${log}>`)).toBe(true)
    await run(store.deleteLog(log))
    expect(onDisk(`<é ${log}>`), log).toBe(false)
    live.delete(log)
    if (live.size > 0) await together(grow(30))
  }
  expect(value("SELECT (SELECT count(*) FROM counterfoil_texts) + (SELECT count(*) FROM counterfoil_holes)")).toBe(0)
})

it("erases the id and the row of a deleted session, however rows come, change and go", async () => {
  const { store, path, value } = await fresh()
  const next = random(3)
  const live = new Set<string>()
  const marks = () => new Set(readFileSync(path, "latin1").match(/<\d+@example>/g))
  const create = () => {
    const id = `<${Math.floor(next() * 2 ** 32)}@example>`.padEnd(next() < 0.1 ? 512 : next() * 120, "x")
    live.add(id)
    return store.putSession({ id, version: "v1", data: id }, undefined)
  }
  await together(times(1500, create))
  for (let round = 0; live.size > 0; round++) {
    const doomed = [...live].filter(() => round === 12 || next() < 0.3)
    await together(doomed.map((id) => store.putSession({ id, version: "v2", data: `deleting ${id}` }, "v1")))
    await together(doomed.map((id) => store.deleteSession(id, "v2")))
    for (const id of doomed) live.delete(id)
    expect(statSync(`${path}-wal`).size).toBe(0)
    expect(marks()).toEqual(new Set([...live].map((id) => id.replace(/x*$/, ""))))
    if (round < 12) await together(times(300, create))
  }
  expect(value("SELECT count(*) FROM counterfoil_texts")).toBe(0)
})

it("deletes while another process keeps reading and writing", async () => {
  const { store, path, onDisk } = await fresh()
  // Its reads overlap, with a write between, so that the write-ahead log is never unused by chance.
  const other = inProcess(`await use(${JSON.stringify(`sqlite:${path}`)}, function* (store) {
    const { DatabaseSync } = process.getBuiltinModule("node:sqlite")
    const readers = [0, 1].map(() => new DatabaseSync(${JSON.stringify(path)}, { timeout: 60_000 }))
    const tick = setInterval(() => {
      readers[0].exec("BEGIN; SELECT 1 FROM counterfoil_texts LIMIT 1")
      if (readers[1].isTransaction) readers[1].exec("COMMIT")
      readers.reverse()
    })
    for (let seq = 0; !(yield* store.getSession("stop")); seq++) {
      yield* Effect.andThen(Effect.sleep(1), store.append("other", seq, "x"))
    }
    clearInterval(tick)
  })`)
  try {
    await vi.waitUntil(async () => (await run(store.read("other", everything)))[0], 60_000)
    for (let round = 0; round < 10; round++) {
      await run(store.append("log", 0, "my secret"))
      await run(store.deleteLog("log"))
    }
  } finally {
    await run(store.putSession(row("stop"), undefined))
    await other
  }
  expect(onDisk("my secret")).toBe(false)
})

it("finishes a delete only when a reader has let go of the deleted text", async () => {
  const { store, raw, value, onDisk } = await fresh()
  await together([store.append("log", 0, "my secret"), store.putSession(row("my name"), undefined)])
  raw.exec("BEGIN")
  value("SELECT count(*) FROM counterfoil_texts")
  const prepared = spy("prepare")
  const deleted = together([store.deleteLog("log"), store.deleteSession("my name", "v1")])
  while (prepared().filter((sql) => sql.includes("wal_checkpoint")).length < 4) await nextTurn()
  raw.exec("COMMIT")
  await deleted
  expect([onDisk("my secret"), onDisk("my name")]).toEqual([false, false])
})

it("reuses the space of deleted logs", async () => {
  const { store, path } = await fresh()
  const next = random(2)
  await run(store.append("kept", 0, "x"))
  const sizes = []
  for (let round = 0; round < 10; round++) {
    await together(times(500, (seq) => store.append("log", seq, "x".repeat(200 + next() * 4000))))
    await run(store.deleteLog("log"))
    sizes.push(statSync(path).size)
  }
  expect(sizes.at(-1) / sizes[0]).toBeLessThan(1.25)
})

it("adds at most 17% to the bytes of a long session's records", async () => {
  const { store, value } = await fresh()
  const bytes = () => value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
  const empty = bytes()
  await together(times(1000, (seq) => store.append("aRandomLogId", seq, "x".repeat([450, 350, 2600, 1400][seq % 4]))))
  expect((bytes() - empty) / (250 * 4800)).toBeLessThan(1.17)
})

it("lets processes create the same files together, and gives each slot to one", async () => {
  const url = await freshStoreUrl("sqlite")
  const ready = JSON.stringify(`${url.slice("sqlite:".length)}.ready`)
  const code = `
    const fs = await import("node:fs")
    await import("@counterfoil/adapters/sqlite")
    fs.appendFileSync(${ready}, ".")
    while (fs.statSync(${ready}).size < 4) await new Promise((resolve) => setTimeout(resolve))
    let won = 0
    for (let file = 0; file < 20; file++) await use(${JSON.stringify(url)} + file, function* (store) {
      for (let seq = 0; seq < 5; seq++) won += yield* store.append("log", seq, "x")
    })
    console.log(won)`
  const won = await Promise.all(times(4, () => inProcess(code)))
  expect(won.reduce((sum, count) => sum + Number(count), 0)).toBe(100)
})

it("fails with a typed error when the file cannot grow, and keeps what it acknowledged", async () => {
  const path = await freshPath()
  const code = `await use(${JSON.stringify(`sqlite:${path}`)}, function* (store) {
    for (let seq = 0; ; seq++) {
      const { failure } = yield* Effect.result(store.append("log", seq, "x".repeat(50_000)))
      if (failure) return console.log(JSON.stringify({ seq, reason: failure.reason, message: failure.message }))
    }
  })`
  const { seq, ...error } = JSON.parse(await inProcess(code, { shell: "ulimit -f 2048" }))
  expect(error).toEqual({ reason: "Unavailable", message: expect.stringContaining("room") })
  expect(seq).toBeGreaterThan(0)
  expect(await run((await connect(Sqlite.layer({ path }))).read("log", everything))).toHaveLength(seq)
})

it("says that the disk is full, and still stores the write beside it that fits", async () => {
  const executed = vi.spyOn(DatabaseSync.prototype, "exec")
  onTestFinished(() => executed.mockRestore())
  const { store } = await fresh()
  executed.mock.contexts[0].exec("PRAGMA max_page_count = 8")
  const writes = [store.append("log", 0, "small"), store.append("log", 1, "x".repeat(500_000))]
  const full = { reason: "Unavailable", message: expect.stringContaining("disk is full") }
  expect(await together(writes.map(Effect.result))).toMatchObject([{ success: true }, { failure: full }])
  expect(await run(store.read("log", everything))).toEqual([{ seq: 0, data: "small" }])
})

it("explains a wrong path, and leaves no file", async () => {
  const path = await freshPath()
  const says = (text) => ({ reason: "Misconfigured", message: expect.stringContaining(text) })
  expect(await refusal(Sqlite.layer({ path, create: false }))).toMatchObject(says(`no SQLite database at ${path}`))
  expect(await refusal(Sqlite.layer({ path: `${path}/a.db` }))).toMatchObject(says("folder does not exist"))
  expect(existsSync(path)).toBe(false)
  for (const url of ["sqlite:", "sqlite::memory:"]) {
    expect(await refusal(Sqlite.layerUrl(url))).toMatchObject(says('use "memory:"'))
  }
  writeFileSync(path, "my notes")
  expect(await refusal(Sqlite.layer({ path }))).toMatchObject(says("not a database"))
  expect(readFileSync(path, "utf8")).toBe("my notes")
})

it("leaves an application's database alone until setup adds its tables", async () => {
  const path = await freshPath()
  const app = new DatabaseSync(path)
  onTestFinished(() => app.close())
  app.exec("CREATE TABLE sessions (name); INSERT INTO sessions VALUES ('mine')")
  const layer = Sqlite.layerConfig({ path: Config.succeed(path), create: Config.succeed(false) })
  const before = readFileSync(path)
  expect(await refusal(layer)).toMatchObject({ message: expect.stringContaining("no Counterfoil tables") })
  expect(readFileSync(path).equals(before)).toBe(true)
  await Sqlite.setup({ path })
  expect(await run((await connect(layer)).append("log", 0, "x"))).toBe(true)
  expect(app.prepare("SELECT name FROM sessions").all()).toEqual([{ name: "mine" }])
})
