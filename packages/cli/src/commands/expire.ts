import * as Session from "@counterfoil/core/session"
import type { Run } from "../Command.ts"
import { UsageError } from "../Failure.ts"
import { onStore } from "../store.ts"
import { counted, jsonLine, oneLine } from "../terminal/text.ts"

// There is no bare number, and no capital M: a wrong guess at the unit would delete the wrong sessions.
const UNITS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^(ms|millis|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^m$/, 60_000],
  [/^(mins?|minutes?)$/i, 60_000],
  [/^(h|hours?)$/i, 3_600_000],
  [/^(d|days?)$/i, 86_400_000],
  [/^(w|weeks?)$/i, 604_800_000],
]

/** `counterfoil expire --older-than AGE` */
export const run: Run = onStore(function* (args, terminal) {
  const age = args.text("older-than") ?? ""
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) *([a-z]+)$/i.exec(age.trim()) ?? []
  const ms = UNITS.find(([pattern]) => pattern.test(unit))?.[1]
  if (ms === undefined) {
    const message = `--older-than must be a number and a unit (s, m, h, d or w), such as 30d, not ${JSON.stringify(age)}.`
    return yield* new UsageError({ message })
  }
  terminal.progress("Deleting idle sessions")
  const ids = yield* Session.expire({ olderThan: Number(amount) * ms, prefix: args.text("prefix") })
  yield* terminal.print(ids.map((id) => (args.flag("json") ? jsonLine({ id }) : `${oneLine(id)}\n`)).join(""))
  terminal.say(`Deleted ${counted(ids.length, "session")}.`)
})
