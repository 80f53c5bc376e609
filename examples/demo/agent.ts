import { type AgentSource, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { z } from "zod"

const inputSchema = z.object({ order: z.number() })

/** A support agent whose model follows a script. `track` stands for a slow call to the carrier. */
export const supportAgent = (track: () => Promise<string>): AgentSource => ({
  model: scriptedModel(({ messages, tools }) => {
    if (tools.length === 0) return "Order 42 is paid, and arrives on Friday."
    if (messages.at(-1)?.role === "tool") return "It is paid, and arrives on Friday."
    if (messages.length > 1) return "Of course."
    return { calls: ["find_order", "track_parcel"].map((name) => ({ name, params: { order: 42 } })) }
  }),
  tools: {
    find_order: tool({ inputSchema, execute: () => "paid" }),
    track_parcel: tool({ inputSchema, idempotent: true, execute: track }),
  },
})
