/** A shop's assistant. It is a real model when OPENAI_API_KEY is set, and follows a script when it is not. */
import { setTimeout as sleep } from "node:timers/promises"
import { type AgentSource, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { z } from "zod"

const inputSchema = z.object({ order: z.number() })
const tools = {
  find_order: tool({
    description: "Looks an order up.",
    inputSchema,
    execute: ({ order }) => ({ order, item: "Brass ticket punch", status: "delivered" }),
  }),
  refund: tool({
    description: "Refunds an order in full.",
    inputSchema,
    needsApproval: true,
    execute: ({ order }) => ({ order, refunded: "$48.00" }),
  }),
}

async function* slowly(text: string): AsyncGenerator<string> {
  for (const word of text.split(/(?<= )/)) {
    yield word
    await sleep(Number(process.env["WORD_DELAY_MS"] ?? 200))
  }
}

const TRY_IT =
  "I am writing slowly so that you can reload this page, or kill the server and start it again, " +
  "before I finish. The chat will still be here, and nothing will happen twice."

const scripted = scriptedModel(
  ({ messages }) => {
    const last = messages.at(-1)
    const result = last?.role === "tool" ? last.content.find((part) => part.type === "tool-result") : undefined
    if (result === undefined) {
      const name = /refund/i.test(JSON.stringify(last?.content)) ? "refund" : "find_order"
      return { calls: [{ name, params: { order: 1042 } }] }
    }
    if (result.isFailure) return { text: slowly("Very well. I have left the order as it is.") }
    const news = result.name === "refund" ? "Done: $48.00 is on its way back to you." : "Your order was delivered."
    return { text: slowly(`${news} ${TRY_IT}`) }
  },
  { record: false },
)

const model = process.env["OPENAI_API_KEY"]
  ? (await import("@ai-sdk/openai")).openai(process.env["OPENAI_MODEL"] ?? "gpt-5")
  : scripted

/** The agent that the server runs. */
export const agent: AgentSource = { model, tools, system: "You help a shop's customer, whose order is 1042." }
