import { test } from "vitest"
import { open } from "./adapters/base.ts"
import { odd } from "./adapters/odd.ts"
import { freshFile, results } from "./kit.ts"

test.concurrent.for(Object.keys(odd))(
  "passes, and keeps to its own data: %s",
  { timeout: 300_000 },
  async (name, { expect }) => {
    const file = freshFile()
    const store = open(file, ["SELECT seq, data FROM records WHERE log = :log AND", "SELECT * FROM records WHERE"])
    const rows = ["__proto__", "a", "kit-"].map((id) => ({ id, version: "v1", data: "a real session" }))
    for (const row of rows) await store.putSession(row, undefined)
    await store.append("k", 0, "a real record")

    const all = await results(`test:${name}?${file}`)

    expect(all.filter(({ status }) => status !== "passed")).toEqual([])
    expect(await store.listSessions({ prefix: "", limit: 9 })).toEqual(rows)
    expect(await store.read("", { from: 0, to: 2 ** 53, limit: 9 })).toEqual([
      { log: "k", seq: 0, data: "a real record" },
    ])
    await store.close()
  },
)
