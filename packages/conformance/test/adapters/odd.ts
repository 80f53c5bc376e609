import { setImmediate as tick, setTimeout as sleep } from "node:timers/promises"
/** Adapters that keep the contract in unusual ways. The kit must pass them. */
import { StoreError } from "@counterfoil/core/store"
import { each } from "./base.ts"

const stamp = (item) => item && Object.freeze({ ...item, _id: 1 })

export const odd = {
  "slow, with a lagging list, 4 KB rows and a 32-bit seq": (s, { shared }) => ({
    ...each(s, async (call, op, args) => {
      if (op === "putSession" && Buffer.byteLength(args[0].data) > 4096) throw new Error("too large")
      if (op === "append" && args[1] >= 2 ** 31) throw new Error("integer out of range")
      await (Math.random() < 0.2 ? sleep(2) : tick())
      // A delete that lags would leave a row in the list. It could not hide the others.
      if (op === "putSession" || op === "append" || op === "deleteLog") shared.set("written", performance.now())
      return call().finally(tick)
    }),
    listSessions: async (page) => (performance.now() - shared.get("written") < 100 ? [] : s.listSessions(page)),
  }),
  "4 KB records, frozen results, and errors before and after a write": (s, { own }) => ({
    ...each(s, async (call, op, args) => {
      if (op === "append" && Buffer.byteLength(args[2]) > 4096) throw new Error("too large")
      const count = own.set("calls", (own.get("calls") ?? 0) + 1).get("calls")
      if (count % 41 === 0) throw new StoreError({ reason: "Throttled", message: "slow down" })
      const answer = await call()
      if (count % 43 === 0) throw new Error("ECONNRESET")
      if (count % 37 === 0) throw new StoreError({ reason: "Unavailable", message: "the reply was lost" })
      return Array.isArray(answer) ? Object.freeze(answer.map(stamp)) : op === "getSession" ? stamp(answer) : answer
    }),
    maxRecordBytes: 4096,
  }),
}
