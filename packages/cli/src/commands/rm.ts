import * as Session from "@counterfoil/core/session"
import * as Effect from "effect/Effect"
import type { Run } from "../Command.ts"
import { noSuchSession } from "../sessions/each.ts"
import { Tally } from "../sessions/Tally.ts"
import { onStore } from "../store.ts"
import { jsonLine } from "../terminal/text.ts"

/** `counterfoil rm ID…` */
export const run: Run = onStore(function* (args, terminal) {
  const tally = new Tally(terminal, "Deleted")
  const remove = Effect.fnUntraced(function* (id: string) {
    if (!(yield* Session.delete(id))) return args.flag("force") ? undefined : yield* noSuchSession(id)
    if (args.flag("json")) yield* terminal.print(jsonLine({ id }))
    return true
  })
  for (const id of new Set(args.operands)) yield* tally.attempt(id, remove(id))
  yield* tally.conclude()
})
