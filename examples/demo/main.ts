/** Kills a process in the middle of a tool call, and has another carry its session on. Needs no key and no server. */
import { fork } from "node:child_process"
import { once } from "node:events"
import { mkdtempDisposableSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { heading, note } from "./print.ts"

using folder = mkdtempDisposableSync(join(tmpdir(), "counterfoil-demo-"))
const url = `sqlite:${join(folder.path, "demo.db")}`

heading("1. A process runs a turn on SQLite. Each receipt says: this is stored.")
const first = fork(new URL("first.ts", import.meta.url), [url])
const exited = once(first, "exit")
const [receipted] = await Promise.race([once(first, "message"), exited])
first.kill("SIGKILL")
const [, signal] = await exited
if (signal !== "SIGKILL") throw new Error("The first process ended before it could be killed.")
note(`kill -9 ${first.pid}, while track_parcel is still working`)

const second = fork(new URL("second.ts", import.meta.url), [url, String(receipted)])
const [code] = await once(second, "exit")
process.exitCode = code === 0 ? 0 : 1
