/**
 * One program for every deployment. Only the URL changes:
 *
 *     COUNTERFOIL_STORE=sqlite:counterfoil.db
 *     COUNTERFOIL_STORE=mongodb://db.internal/agents
 *     COUNTERFOIL_STORE='dynamodb://agents?region=eu-west-1'
 */
import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"

// There is no fallback: a deployment that forgot the variable must not quietly keep its sessions on one machine.
const url = process.env.COUNTERFOIL_STORE
if (url === undefined) throw new Error("Set COUNTERFOIL_STORE, for example to sqlite:counterfoil.db.")

await using client = await connect({ store: fromUrl(url) })
const session = await client.open("user-42")
await session.append("Hello again.")
console.log(`Messages in ${session.id}: ${(await session.messages()).length}`)
