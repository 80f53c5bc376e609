/** A worker process, as its parent sees it. */
import { type ChildProcessByStdio, spawn } from "node:child_process"
import { EventEmitter, once } from "node:events"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { Readable, Writable } from "node:stream"
import { setTimeout as sleep } from "node:timers/promises"
import type { SettingsOptions } from "@counterfoil/core"
import { dummyAwsEnvironment } from "../../servers/dynamodb.ts"
import { tether } from "../../servers/process.ts"
import type { Said } from "./evidence.ts"

/** What a worker is to do. With one session for each lane it only takes turns; with more, it picks among them. */
export interface Orders {
  readonly url: string
  readonly name: string
  readonly seed: string
  readonly sessions: ReadonlyArray<string>
  /** How many verbs it has going at once. */
  readonly lanes: number
  readonly thinkMs: number
  /** In place of the adapter's `maxRecordBytes`. */
  readonly recordBytes?: number | undefined
  readonly settings?: SettingsOptions
}

const PATIENCE_MS = 90_000

const env = { NODE_COMPILE_CACHE: join(tmpdir(), "node-compile-cache"), ...process.env, ...dummyAwsEnvironment }

/** Starts a worker, and adds all that it prints to `said`. */
export class Worker {
  /** The runs that it has started and not ended. */
  readonly running = new Set<string>()
  readonly #name: string
  readonly #child: ChildProcessByStdio<Writable, Readable, null>
  readonly #closed: Promise<unknown>
  readonly #lines = new EventEmitter()

  constructor(orders: Orders, said: Array<Said>) {
    const args = [
      "--conditions=counterfoil-source",
      join(import.meta.dirname, "worker-process.ts"),
      JSON.stringify(orders),
    ]
    this.#name = orders.name
    this.#child = spawn(process.execPath, args, { env, stdio: ["pipe", "pipe", "inherit"] })
    this.#closed = once(this.#child, "close").then(tether(this.#child))
    let rest = ""
    this.#child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = (rest + chunk).split("\n")
      rest = lines.pop() ?? ""
      for (const text of lines) {
        const line: Said = JSON.parse(text)
        said.push(line)
        if (line.type === "started") this.running.add(line.runId)
        if (line.type === "ended") this.running.delete(line.runId)
        // An emitter throws an "error" that nobody listens for.
        if (line.type !== "error") this.#lines.emit(line.type)
      }
    })
  }

  /** Waits for its next line of one type. */
  async next(type: "receipt" | "started"): Promise<void> {
    const heard = once(this.#lines, type, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() =>
      Promise.reject(new Error(`${this.#name} printed no "${type}" line for ${PATIENCE_MS / 1000} s`)),
    )
    await Promise.race([heard, this.#closed.then(() => Promise.reject(new Error(`${this.#name} ended by itself`)))])
  }

  /** Stops the whole process for a while, as a suspended machine or a long garbage collection would. */
  async freeze(ms: number): Promise<void> {
    this.#child.kill("SIGSTOP")
    await sleep(ms)
    this.#child.kill("SIGCONT")
  }

  /** Sends SIGKILL, and waits for the last of its output. */
  async kill(): Promise<void> {
    this.#child.kill("SIGKILL")
    await this.#closed
  }

  /** Lets it finish what it is doing. It rejects unless the process then exits cleanly. */
  async finish(): Promise<void> {
    this.#child.stdin.end()
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), PATIENCE_MS)
    await this.#closed.finally(() => clearTimeout(timer))
    if (this.#child.exitCode !== 0) throw new Error(`${this.#name} did not finish its work and exit`)
  }
}
