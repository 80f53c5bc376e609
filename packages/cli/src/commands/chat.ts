import { randomBytes } from "node:crypto"
import { createInterface } from "node:readline"
import * as Session from "@counterfoil/core/session"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Answer } from "../chat/Answer.ts"
import { agentFor } from "../chat/endpoint.ts"
import type { Run } from "../Command.ts"
import { storeAt } from "../store.ts"
import { entryBlock } from "../terminal/entries.ts"
import type { Terminal } from "../terminal/Terminal.ts"
import { jsonLine } from "../terminal/text.ts"

const RECALLED_ENTRIES = 4

/** Plays one run, which Ctrl-C cancels. */
const ask = Effect.fnUntraced(function* (session: Session.Session, input: string, json: boolean, terminal: Terminal) {
  const answer = new Answer(terminal.host.stdout.isTTY === true ? terminal.paint : undefined)
  const { events, cancel } = yield* session.start({ input })
  terminal.onInterrupt = () => {
    // So a second Ctrl-C leaves, however slow the store is to take the first.
    terminal.onInterrupt = undefined
    Effect.runFork(cancel("Ctrl-C"))
    return true
  }
  yield* Effect.ensuring(
    terminal.printAll(events, (item) => (json ? jsonLine(item) : answer.next(item.event))),
    Effect.sync(() => (terminal.onInterrupt = undefined)),
  )
})

/** `counterfoil chat [ID]` */
export const run: Run = Effect.fnUntraced(function* (args, terminal) {
  const agent = yield* agentFor(args, terminal.env)
  const id = args.operands[0] ?? `chat-${randomBytes(6).toString("hex")}`
  const store = yield* Layer.build(storeAt(args.store, { create: true }))
  const session = yield* Effect.provide(Session.open({ id, agent }), store)
  const { stdin, stderr } = terminal.host
  const [json, interactive] = [args.flag("json"), stdin.isTTY === true && stderr.isTTY === true]

  if (interactive && !json) {
    const { entries } = yield* session.transcript({ limit: RECALLED_ENTRIES })
    stderr.write(entries.map((entry) => entryBlock(entry, terminal.paint)).join(""))
  }
  if (interactive) terminal.say(`Session ${id}, with ${agent.model}. Ctrl-C cancels an answer, and Ctrl-D leaves.`)
  else if (args.operands.length === 0) terminal.say(`Session ${id}`)

  const prompt = `${terminal.paint(["bold", "green"], ">")} `
  const input = createInterface({ input: stdin, ...(interactive && { output: stderr, prompt }), crlfDelay: Infinity })
  let [closed, asking] = [false, false]
  yield* Effect.addFinalizer(() => Effect.sync(() => input.close()))
  input.on("close", () => (closed = true))
  input.on("SIGINT", () => {
    if (asking) terminal.interrupt()
    else if (input.line === "") input.close()
    else for (const name of ["e", "u"]) input.write(null, { ctrl: true, name })
  })

  for (const lines = input[Symbol.asyncIterator](); ;) {
    if (interactive && !closed) {
      stderr.write("\n")
      input.prompt(true)
    }
    const line = yield* Effect.promise(() => lines.next())
    if (line.done === true) break
    if (line.value.trim() === "") continue
    asking = true
    const asked = ask(session, line.value.replace(/^\ufeff/, ""), json, terminal)
    // A person can try again. A script's later lines would follow an answer that never came.
    yield* interactive ? Effect.catch(asked, ({ message }) => Effect.sync(() => terminal.complain(message))) : asked
    asking = false
  }
  if (!interactive) return
  stderr.write("\n")
  terminal.say(`The session is stored. To go on, run chat again with the id ${id}.`)
})
