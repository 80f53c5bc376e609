/** The process that is killed. */
import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"
import { supportAgent } from "./agent.ts"
import { describe, line } from "./print.ts"

const [url = ""] = process.argv.slice(2)
const neverAnswers = (): Promise<string> => new Promise(() => {})

// The lease is 15 seconds by default. A short one saves the next process that wait.
await using client = await connect({ store: fromUrl(url), agent: supportAgent(neverAnswers), lease: "1 second" })
const session = await client.open("user-42")
const receipted: Array<string> = []

for await (const { event, receipt } of session.run("Where is order 42?")) {
  for (const entry of receipt?.entries ?? []) {
    line("receipt", describe(entry))
    receipted.push(entry.id)
  }
  if (event._tag === "MessageCompleted" && event.role === "tool") process.send?.(receipted.join())
}
