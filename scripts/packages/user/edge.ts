/** What a browser or an edge runtime can load. */
import * as Memory from "@counterfoil/adapters/memory"
import type { RunItem } from "@counterfoil/core/events"
import { connect } from "@counterfoil/core/promise"
import { createHandler } from "@counterfoil/http"
import { agent } from "./agent.ts"

// These put every module in the bundle, used or not.
export * as core from "@counterfoil/core"
export * as events from "@counterfoil/core/events"
export * as browser from "@counterfoil/http/browser"
export * as effect from "@counterfoil/http/effect"

/** Runs one tool turn through the handler, and gives the answer from its event stream. */
export const turn = async (): Promise<string> => {
  const client = await connect({ store: Memory.layer(), agent })
  const handler = createHandler({ client, authorize: () => true })
  const response = await handler(
    new Request("http://localhost/sessions/user-42/runs", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ input: "Where is my order?" }),
    }),
  )
  const stream = await response.text()
  await client.close()
  const items = [...stream.matchAll(/^data: ?(.*)$/gm)].map(([, data = ""]): RunItem => JSON.parse(data))
  return items.flatMap(({ event }) => (event._tag === "TextComplete" ? [event.content] : []))[0] ?? stream
}
