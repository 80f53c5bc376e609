/** A durable session with one tool, with no Effect in sight. Run it twice: the second run remembers the first. */
import { fromUrl } from "@counterfoil/adapters/url"
import { connect, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { z } from "zod"

// Any AI SDK model can take its place, such as openai("gpt-5").
const model = scriptedModel([{ calls: [{ name: "findOrder", params: { id: 42 } }] }, { text: ["It ", "has shipped."] }])
const findOrder = tool({ inputSchema: z.object({ id: z.number() }), execute: ({ id }) => ({ id, status: "shipped" }) })

await using client = await connect({ store: fromUrl("sqlite:counterfoil.db"), agent: { model, tools: { findOrder } } })
const session = await client.open("user-42")

for await (const { event } of session.run("Where is my order?")) {
  if (event._tag === "TextDelta") process.stdout.write(event.delta)
}
console.log(`\n${(await session.messages()).length} messages are stored.`)
