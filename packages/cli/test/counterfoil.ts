/** Runs the command for tests: in this process, or in one of its own. */
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { PassThrough, Writable } from "node:stream"
import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"
import { Store } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import { expect, onTestFinished } from "vitest"
import { freshStoreUrl, sharedServer } from "../../../servers/stores.ts"
import { main } from "../src/main.ts"
import { Terminal } from "../src/terminal/Terminal.ts"

const scratch = await sharedServer("sqlite")

/** A path that nothing has. */
export const freshPath = (ending = "") => join(scratch, randomUUID() + ending)

/** Saves a file, and gives its path. */
export const saved = (content, ending = ".jsonl") => {
  const path = freshPath(ending)
  writeFileSync(path, content)
  return path
}

export const jsonl = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("")

export const parsed = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line))

const collector = (isTTY) => {
  const stream = new Writable({
    write(chunk, _encoding, done) {
      stream.text += chunk
      stream.emit("text")
      done()
    },
  })
  const until = async (text) => {
    while (!stream.text.includes(text)) await once(stream, "text")
  }
  return Object.assign(stream, { text: "", isTTY, until })
}

/** Starts the command in this process. It sees only the environment that is given. */
export const start = (argv, { env = {}, tty = false } = {}) => {
  const stdin = Object.assign(new PassThrough(), { isTTY: tty })
  const host = { stdin, stdout: collector(tty), stderr: collector(tty), env }
  const terminal = new Terminal(host)
  const done = main(argv, terminal).then((status) => ({ status, out: host.stdout.text, err: host.stderr.text }))
  return { ...host, terminal, done }
}

/** Runs the command in this process. Lines of progress, which only a slow machine sees, are left out. */
export const counterfoil = async (argv, { input = "", env = {} } = {}) => {
  const { stdin, done } = start(argv, { env })
  stdin.end(input)
  const result = await done
  return { ...result, err: result.err.replace(/^\[\d+ s\] .*\n/gm, "") }
}

/** Starts the command as a process, with no endpoint or store from this one's environment. */
export const spawned = (argv, { env = {}, cwd = scratch } = {}) => {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(OPENAI_|COUNTERFOIL_STORE|npm_)/.test(name))
  const bin = join(import.meta.dirname, "../src/bin.ts")
  const child = spawn(process.execPath, ["--conditions=counterfoil-source", bin, ...argv], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
  })
  onTestFinished(() => void child.kill("SIGKILL"))
  const [stdout, stderr] = [collector(false), collector(false)]
  child.stdout.pipe(stdout)
  child.stderr.pipe(stderr)
  const done = once(child, "close").then(([code, signal]) => ({
    status: code ?? signal,
    out: stdout.text,
    err: stderr.text,
  }))
  return { child, stdout, done }
}

/** A new store, and the ways to use it. */
export const freshStore = async (adapter = "sqlite") => {
  const url = await freshStoreUrl(adapter)
  const run = (...argv) => counterfoil([...argv, "--store", url])
  const ok = async (...argv) => {
    const { status, out, err } = await run(...argv)
    expect(status, err).toBe(0)
    return out
  }
  const json = async (...argv) => parsed(await ok(...argv, "--json"))
  const client = async (agent) => {
    const connected = await connect({ store: fromUrl(url), agent })
    onTestFinished(() => connected.close())
    return connected
  }
  /** Rewrites a session's records, or removes those for which `change` gives nothing. */
  const damage = async (id, change) =>
    Effect.gen(function* () {
      const store = yield* Store
      const { log } = JSON.parse((yield* store.getSession(id)).data)
      const records = yield* store.read(log, { from: 0, to: 1000, limit: 1000, reverse: false })
      yield* store.deleteLog(log)
      for (const record of records) {
        const data = change(record)
        if (data !== undefined) yield* store.append(log, record.seq, data)
      }
    }).pipe(Effect.provide(fromUrl(url)), Effect.runPromise)
  return { url, run, ok, json, client, damage, chats: (...ids) => json("export", "--format", "openai", ...ids) }
}

/** Whole numbers below a bound, the same for the same seed. */
export const seeded = (seed) => (bound) => {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0
  return Math.floor((seed / 2 ** 32) * bound)
}

/** The path of the adapter module that kills its process. */
export const deadlyStore = join(import.meta.dirname, "deadly-store.ts")
