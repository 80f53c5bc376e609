/** Times a turn through HTTP on loopback: node --conditions=counterfoil-source packages/http/bench/turn.ts */
import { once } from "node:events"
import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { createHandler } from "@counterfoil/http"
import { serve } from "@hono/node-server"
import { freePort, host } from "../../../servers/process.ts"

const TURNS = 9
const SENTENCE = "A sentence of about the length that people write to an assistant, or get back from one. ".repeat(3)

type Sent = { id: string; role: "user" | "assistant"; content: string }

/** Each protocol's request, with the whole history where its client would send that. */
const requests: Record<string, (history: ReadonlyArray<Sent>) => object> = {
  "sessions/s/runs": () => ({ input: SENTENCE }),
  chat: (history) => ({
    id: "s",
    messages: history.map(({ id, role, content }) => ({ id, role, parts: [{ type: "text", text: content }] })),
  }),
  "ag-ui": (messages) => ({ threadId: "s", runId: "r", messages }),
}

const median = (values: Array<number>): number => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN

const measure = async (
  path: string,
  request: (history: ReadonlyArray<Sent>) => object,
  messages: number,
  deltas: number,
): Promise<string> => {
  const model = scriptedModel(() => ({ text: Array.from({ length: deltas }, () => "word ") }), { record: false })
  await using client = await connect({ store: fromUrl("memory:"), agent: { model } })
  const history = Array.from({ length: messages }, (_, n): Sent => ({
    id: `m${n}`,
    role: n % 2 ? "assistant" : "user",
    content: SENTENCE,
  }))
  const session = await client.open("s")
  for (const { role, content } of history) await session.append({ role, content })
  const port = await freePort()
  const server = serve({ fetch: createHandler({ client, authorize: () => true }), hostname: host, port })
  await once(server, "listening")

  const [wall, cpu]: [Array<number>, Array<number>] = [[], []]
  for (let turn = 0; turn < TURNS; turn++) {
    const body = JSON.stringify(request([...history, { id: `new${turn}`, role: "user", content: SENTENCE }]))
    const [started, used] = [performance.now(), process.cpuUsage()]
    const init = { method: "POST", headers: { "content-type": "application/json" }, body }
    const text = await (await fetch(`http://${host}:${port}/${path}`, init)).text()
    const { user, system } = process.cpuUsage(used)
    wall.push(performance.now() - started)
    cpu.push((user + system) / 1000)
    if (text.split('"delta":"word "').length !== deltas + 1) throw new Error(`${path} lost deltas: ${text.slice(-300)}`)
  }
  server.close()
  return `${median(cpu).toFixed(1)} (${median(wall).toFixed(1)})`
}

console.log("Median CPU ms (elapsed ms) of a turn, client and server together")
for (const [path, request] of Object.entries(requests)) await measure(path, request, 100, 1000)
for (const [messages, deltas] of [
  [100, 100],
  [1000, 100],
  [10_000, 100],
  [100, 1000],
  [100, 10_000],
] as const) {
  const row = []
  for (const [path, request] of Object.entries(requests))
    row.push(`${path} ${await measure(path, request, messages, deltas)}`)
  console.log(`${messages} messages, ${deltas} deltas: ${row.join(", ")}`)
}
