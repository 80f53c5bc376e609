/**
 * A chat that survives a reload, and a kill -9 in the middle of an answer.
 *
 *     node --conditions=counterfoil-source --disable-warning=ExperimentalWarning examples/web-chat/server.ts
 */
import { readFileSync } from "node:fs"
import { stripTypeScriptTypes } from "node:module"
import { setInterval as every } from "node:timers/promises"
import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"
import { createHandler } from "@counterfoil/http"
import { serve } from "@hono/node-server"
import { Hono } from "hono"
import { agent } from "./agent.ts"

const { PORT = "3000", COUNTERFOIL_STORE = "sqlite:counterfoil.db" } = process.env

// A short lease, so that you need not wait long to see a killed run picked up.
const client = await connect({ store: fromUrl(COUNTERFOIL_STORE), agent, lease: "2 seconds" })

// Here a chat's random id is its only key. With accounts, check that the signed-in user owns the session.
const handler = createHandler({ client, authorize: (_request, id) => /^web-[0-9a-f-]{36}$/.test(id) })

const read = (path: string): string => readFileSync(new URL(path, import.meta.url), "utf8")
const script = { "content-type": "text/javascript" }
const follower = stripTypeScriptTypes(read(import.meta.resolve("@counterfoil/http/browser")))

const app = new Hono()
  .all("/api/*", (c) => handler(c.req.raw))
  .get("/", (c) => c.html(read("index.html")))
  .get("/page.js", (c) => c.body(read("page.js"), 200, script))
  .get("/counterfoil.js", (c) => c.body(follower, 200, script))

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(PORT) }, ({ port }) =>
  console.log(`Open http://127.0.0.1:${port}, and try kill -9 ${process.pid} while it answers.`),
)

/** The key makes it one run, however many sweeps or servers ask for it. */
const pickUp = async (id: string): Promise<void> => {
  const session = await client.get(id)
  const lost = await session?.runState()
  if (lost?.status === "abandoned") await session?.resume({ key: `resume:${lost.runId}` }).done
}

for await (const _ of every(500)) {
  const ids = await client.abandoned({ prefix: "web-" }).catch(console.error)
  for (const id of ids ?? []) pickUp(id).catch(console.error)
}
