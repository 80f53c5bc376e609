/** No library: one small read, then four durable inserts. What a turn costs if each message is synced. */
import assert from "node:assert/strict"
import { randomUUID } from "node:crypto"
import type { Driver, SeenMessage } from "../contract.ts"
import { openTable } from "./parts/message-table.ts"

export { setup, stores } from "./parts/message-table.ts"

/** The model sees only the turn under way. */
export const skipsHistory = true

/** Connects with the bare database driver. */
export const connect: Driver["connect"] = async (target, script) => {
  const table = await openTable<SeenMessage>(target)
  return {
    async create(messages) {
      const id = randomUUID()
      await table.append(id, 0, messages)
      return id
    },
    open: (id) => ({
      async turn(text, onToolResult) {
        const seq = await table.length(id)
        const added: Array<SeenMessage> = []
        const add = (message: SeenMessage): Promise<void> => table.append(id, seq + added.push(message) - 1, [message])
        await add({ role: "user", text })
        const { call } = await script.respond(added)
        assert(call)
        await add({ role: "call", ...call })
        await add({ role: "result", callId: call.callId, value: script.tool.run(call.args) })
        onToolResult()
        const { deltas = [] } = await script.respond(added)
        const answer = deltas.join("")
        await add({ role: "answer", text: answer })
        return answer
      },
      context: () => table.load(id),
    }),
    close: () => table.close(),
  }
}
