import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { afterAll } from "vitest"
import { run } from "../src/index.ts"

export const folder = mkdtempSync(join(tmpdir(), "counterfoil-kit-"))
afterAll(() => rmSync(folder, { recursive: true, force: true }))

export const resolver = new URL("./adapters/url.ts", import.meta.url)
export const freshFile = () => join(folder, crypto.randomUUID())
export const results = (target, options) => Effect.runPromise(Stream.runCollect(run(target, { resolver, ...options })))

export const moduleOf = (source) => {
  const path = `${freshFile()}.mjs`
  writeFileSync(path, source)
  return path
}

const base = new URL("./adapters/base.ts", import.meta.url)

/** A module with a right adapter `s`, some of whose members are replaced. `shared` is common to its connections. */
export const changed = (members) =>
  moduleOf(`import { open } from "${base}"
    const shared = { calls: 0 }
    export default async () => { const s = open("${freshFile()}"); return { ...s, ${members} } }`)
