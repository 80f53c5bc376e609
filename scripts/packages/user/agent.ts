/** An agent whose answer shows that its tool ran. */
import { tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { z } from "zod"

const findOrder = tool({ inputSchema: z.object({ id: z.number() }), execute: ({ id }) => `Order ${id} has shipped.` })

const model = scriptedModel(({ messages }) => {
  const last = messages.at(-1)
  const part = last?.role === "tool" ? last.content[0] : undefined
  return part?.type === "tool-result" ? String(part.result) : { calls: [{ name: "findOrder", params: { id: 42 } }] }
})

/** Calls the tool, and answers with its result. */
export const agent = { model, tools: { findOrder } }
