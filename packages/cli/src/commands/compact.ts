import * as Effect from "effect/Effect"
import type { Run } from "../Command.ts"
import { named } from "../sessions/each.ts"
import { onStore } from "../store.ts"
import { jsonLine } from "../terminal/text.ts"

/** `counterfoil compact ID` */
export const run: Run = onStore(function* (args, terminal) {
  const summary = args.text("summary")
  const agent =
    summary === undefined
      ? yield* (yield* Effect.promise(() => import("../chat/endpoint.ts"))).agentFor(args, terminal.env)
      : undefined
  const session = yield* named(args, agent)
  const { id } = session
  terminal.progress(`Compacting ${id}`)
  const receipt = yield* session.compact({ summary, prompt: args.text("prompt"), keepTurns: args.number("keep-turns") })
  if (args.flag("json")) yield* terminal.print(jsonLine({ id, compacted: receipt !== undefined, receipt }))
  terminal.say(receipt ? `Compacted ${id}.` : `${id} has nothing to compact. A lower --keep-turns cuts more.`)
})
