/**
 * Writes the fixtures of a new format version into the folder that it is given: every kind of entry, commit and row.
 * Those of a released version are never written again.
 */
import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fromUrl } from "@counterfoil/adapters/url"
import { Archive, Store, StoreError } from "@counterfoil/core"
import { connect, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { Effect, Layer, Stream } from "effect"
import { z } from "zod"
import { exportOf, viewsOf } from "./snapshot.ts"

const [folder = ""] = process.argv.slice(2)
const file = join(folder, "sessions.sqlite")
if (existsSync(file)) throw new Error(`${file} exists already.`)
const sqlite = fromUrl(`sqlite:${file}`)

/** The same file with 4 KB records. It refuses every call from the first that `cutAt` picks, as a dead process would. */
const small = (cutAt = (_operation, ..._args) => false) => {
  let dead = false
  const guard = (store, name) => [
    name,
    (...args) => {
      dead ||= cutAt(name, ...args)
      return dead ? Effect.fail(new StoreError({ reason: "Denied", message: "Cut." })) : store[name](...args)
    },
  ]
  const names = ["putSession", "getSession", "deleteSession", "append", "read", "deleteLog"]
  const wrapped = Effect.map(Store, (store) => ({
    ...store,
    maxRecordBytes: 4096,
    ...Object.fromEntries(names.map((name) => guard(store, name))),
  }))
  return Layer.provide(Layer.effect(Store, wrapped), sqlite)
}

const inputSchema = z.object({ of: z.string() })
const long = (word, length) => `${word} "é" 😀\r\n`.repeat(length).slice(0, length).toWellFormed()
const call = (name, of = "x", id = `call_${name}`) => ({ id, name, params: { of } })
const usage = { inputTokens: 10, outputTokens: 5, cachedInputTokens: 2, reasoningTokens: 1 }
const failing = (promise) =>
  promise.then(
    () => Promise.reject(new Error("It was meant to fail.")),
    () => {},
  )

let during = async () => {}
const tools = {
  look: tool({
    inputSchema,
    execute: async ({ of }) => (await during(), of === "long" ? long("result", 6000) : { of }),
  }),
  broken: tool({ inputSchema, execute: () => Promise.reject(new Error("No luck.")) }),
  pay: tool({ inputSchema, needsApproval: true, execute: () => "paid" }),
}
const story = async (id, replies, tell, { store = small(), ...agent } = {}) => {
  during = async () => {}
  await using client = await connect({ store, lease: 200, agent: { model: scriptedModel(replies), tools, ...agent } })
  await tell(await client.open(id), client)
}

await story("empty", [], async () => {})

await story("entries", ["Seen.", "Another way.", "Only ephemeral."], async (session) => {
  const { leafId } = await session.append([
    { role: "system", content: "Be brief." },
    { role: "user", content: "Not for people.", meta: true },
    { kind: "note", data: JSON.parse('{"$set":{"a.b":[1,null]},"__proto__":"kept"}') },
    "NUL \0 and a lone \ud83d",
    {
      role: "user",
      metadata: { acme: { cache: true } },
      content: [
        {
          type: "file",
          mediaType: "image/png",
          fileName: "a.png",
          data: Uint8Array.from({ length: 256 }, (_, n) => n),
        },
        { type: "file", mediaType: "application/pdf", url: "https://example.com/a.pdf" },
      ],
    },
  ])
  await session.run(["Look.", { role: "user", content: "Gone after the run.", ephemeral: true }], { key: "once" }).done
  await session.branch(leafId)
  await session.run("Look again.").done
  await session.run({ role: "user", content: "Gone too.", ephemeral: true }).done
  await session.compact({ keepTurns: 1, summary: "Two files were sent." })
  await session.fork({ id: "entries/fork é" })
})

await story("blocks", [], async (session) => {
  await session.append([long("first", 66_000), "second"])
  for (let count = 0; count < 34; count++) await session.append({ kind: "tick", data: count })
  await session.compact({ keepTurns: 1, summary: "Long." })
})

const signed = { text: "Thinking.", metadata: { acme: { signature: "SIG" } } }
const twins = [call("look", "long", "call_0"), call("broken", "x", "call_0")]
await story(
  "tools",
  [
    { reasoning: signed, text: "Checking.", calls: twins, usage },
    { text: "Done.", usage },
  ],
  async (session) => {
    await session.run("Check.").done
  },
)

await story(
  "signals",
  [{ calls: [call("look")] }, { text: "Half", hang: true }, { fail: "refusal" }],
  async (session) => {
    during = () => session.steer("Also this.").then(() => session.pause())
    await session.run("Start.").done
    for await (const { event } of session.resume()) if (event._tag === "TextDelta") await session.cancel("Enough.")
    await failing(session.run("Again.").done)
  },
)

await story("approvals", [{ calls: ["a", "b", "c"].map((of) => call("pay", of, `call_${of}`)) }], async (session) => {
  await session.run("Pay.").done
  const [first, second] = await session.approvals()
  await session.approve(first.approvalId).done
  await session.deny(second.approvalId, { reason: "Too much." }).done
})

await story(
  "doom",
  () => ({ calls: [call("look")] }),
  (session) => failing(session.run("Loop.").done),
)

const overflows = [{ fail: "overflow" }, "Short.", "Answer.", { fail: "overflow" }, "", "", ""]
await story("compaction", overflows, async (session) => {
  await session.append([long("old", 400), { role: "assistant", content: "Noted." }])
  await session.run("Go on.").done
  await failing(session.run("And on.").done)
})

const atResult = () => small((operation, _log, seq) => operation === "append" && seq === 2)
for (const id of ["abandoned", "taken-over"]) {
  await story(id, [{ calls: [call("look")] }], (session) => failing(session.run("Crash.").done), { store: atResult() })
}
await story("taken-over", ["Back."], (session) => session.run("Anyone there?").done)

const inPieces = small((operation, _log, seq) => operation === "append" && seq === 1)
await story("unfinished", [], (session) => failing(session.append(long("lost", 9000))), { store: inPieces })
await story("unfinished", [], (session) => session.append("After an unfinished commit."))

const at = (name, state) => small((operation, row) => operation === name && (!state || row.data.includes(state)))
await story("deleting", [], (session) => session.append("Half deleted."))
await story("deleting", [], (_, client) => failing(client.delete("deleting")), { store: at("deleteLog") })
await story("tools", [], (session) => failing(session.fork({ id: "forking" })), { store: at("putSession", '"live"') })
await story("expired", [], (_, client) => failing(client.expire({ olderThan: 0, prefix: "expired" })), {
  store: at("putSession", "deleting"),
})

const newer = [
  { type: "entry", entry: { id: "e1", at: 1, type: "later", more: [1] } },
  { type: "commit", token: "t1", at: 1, lease: 0, facts: { later: true, r: "r1", v: [{ _tag: "Later", size: 1 }] } },
  { type: "end", commits: 1 },
]
const header = { type: "session", format: 1, id: "unknown-kinds", createdAt: 1 }
await Effect.runPromise(Effect.provide(Archive.write(header, Stream.fromArray(newer)), small()))

writeFileSync(join(folder, "export.jsonl"), await exportOf(sqlite))
writeFileSync(join(folder, "views.json"), `${JSON.stringify(await viewsOf(sqlite))}\n`)
