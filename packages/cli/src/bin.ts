#!/usr/bin/env node
/** The `counterfoil` process. */
import { Console } from "node:console"
// A named import of what an old Node lacks would fail before the check below.
import module from "node:module"

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number)
if (major < 22 || (major === 22 && minor < 24)) {
  console.error(`counterfoil needs Node.js 22.24 or later, and this is ${process.versions.node}.`)
  process.exit(1)
}

// Most of a short command's time goes to compiling modules, so they are imported only once the cache is on.
module.enableCompileCache()
const { main } = await import("./main.ts")
const { Terminal } = await import("./terminal/Terminal.ts")

// A package manager runs this repository's own script in its root, wherever the user stands.
const { npm_package_name: owner, npm_lifecycle_event: script, INIT_CWD: typedIn } = process.env
if (owner === "counterfoil" && script === "counterfoil" && typedIn !== undefined) process.chdir(typedIn)

// Whatever an adapter module logs must not land among the data.
globalThis.console = new Console(process.stderr)

// That a part of Node which we use is experimental is not the user's concern.
const printers = process.listeners("warning")
process.removeAllListeners("warning").on("warning", (warning) => {
  if (warning.name !== "ExperimentalWarning") for (const print of printers) print(warning)
})

const terminal = new Terminal(process)
process.on("SIGINT", () => terminal.interrupt())
process.once("SIGTERM", () => terminal.stop(143))
process.on("uncaughtException", (error: unknown) => {
  // While a rule runs, the conformance kit listens too, and counts the error against that rule alone.
  if (process.listenerCount("uncaughtException") > 1) return
  terminal.complain(error instanceof Error ? error.message : String(error))
  terminal.stop(1)
})
// A driver or an adapter module may leave a timer or a socket behind.
process.exit(await main(process.argv.slice(2), terminal))
