import type { SessionInfo } from "@counterfoil/core/session"
import type { Run } from "../Command.ts"
import { listed } from "../sessions/each.ts"
import { onStore } from "../store.ts"
import { jsonLine, oneLine, timeOf } from "../terminal/text.ts"

const lineOf = ({ id, createdAt, parentId }: SessionInfo): string => {
  const created = createdAt === undefined ? "unreadable" : timeOf(createdAt)
  return `${oneLine(`${id.padEnd(24)}  ${created}${parentId === undefined ? "" : `  fork of ${parentId}`}`)}\n`
}

/** `counterfoil ls` */
export const run: Run = onStore(function* (args, terminal) {
  yield* terminal.printAll(listed(args.text("prefix")), args.flag("json") ? jsonLine : lineOf)
})
