import type { Run } from "../Command.ts"
import { named } from "../sessions/each.ts"
import { onStore } from "../store.ts"
import { jsonLine } from "../terminal/text.ts"

/** `counterfoil fork ID NEW` */
export const run: Run = onStore(function* (args, terminal) {
  const parent = yield* named(args)
  terminal.progress(`Forking ${parent.id}`)
  const { id, parentId, leafId } = yield* parent.fork({ id: args.operands[1], at: args.text("at") })
  if (args.flag("json")) yield* terminal.print(jsonLine({ id, parentId, leafId }))
  terminal.say(`Forked ${parent.id} as ${id}.`)
})
