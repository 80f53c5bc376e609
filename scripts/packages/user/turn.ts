/** One tool turn on SQLite. */
import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"
import { agent } from "./agent.ts"

await using client = await connect({ store: fromUrl("sqlite:counterfoil.db"), agent })
const session = await client.open("user-42")
for await (const { event } of session.run("Where is my order?")) {
  if (event._tag === "TextComplete") console.log(event.content)
}
console.log(`${(await session.messages()).length} messages`)
