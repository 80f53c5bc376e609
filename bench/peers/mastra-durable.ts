/** Mastra at its safest: a durable agent with crash recovery. */
import { createDurableAgent } from "@mastra/core/agent/durable"
import { Mastra } from "@mastra/core/mastra"
import { setTimeout as sleep } from "node:timers/promises"
import type { Driver } from "../contract.ts"
import { connectIn, consume } from "./parts/mastra-agent.ts"

export { setup, stores } from "./parts/mastra-storage.ts"

/** The run is checkpointed, and its messages are saved, at every step. */
export const connect: Driver["connect"] = connectIn((plain, storage) => {
  const agent = createDurableAgent({ agent: plain })
  // Without "auto" the agent writes no checkpoint that a crash could be recovered from.
  const mastra = new Mastra({ agents: { agent }, storage, recovery: { durableAgents: "auto" } })

  /** A killed process keeps its claim on the run until `retryAt`. */
  async function recover(threadId: string): Promise<void> {
    for (const { status, error, retryAt } of (await agent.recoverActiveRuns({ threadId })).recovered) {
      if (status === "failed") throw error
      if (retryAt !== undefined) return sleep(Math.max(0, retryAt - Date.now())).then(() => recover(threadId))
    }
  }

  return {
    mastra,
    on: (thread) => ({
      async turn(text, onToolResult) {
        // `savePerStep` is documented for durable agents and read by them, though their option type lacks it.
        const options = { memory: { thread, resource: thread }, savePerStep: true }
        const { output, cleanup } = await agent.stream(text, options)
        return consume(output.fullStream, onToolResult).finally(cleanup)
      },
      recover: () => recover(thread),
    }),
  }
})
