import type { Run } from "../Command.ts"
import { named } from "../sessions/each.ts"
import { onStore } from "../store.ts"
import { jsonLine } from "../terminal/text.ts"

/** `counterfoil cancel ID` */
export const run: Run = onStore(function* (args, terminal) {
  const session = yield* named(args)
  const cancelled = yield* session.cancel(args.text("reason"))
  if (args.flag("json")) yield* terminal.print(jsonLine({ id: session.id, cancelled }))
  terminal.say(cancelled ? `Cancelled the run of ${session.id}.` : `${session.id} has no run to cancel.`)
})
