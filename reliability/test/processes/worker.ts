/** One process of an application: `worker.ts URL VERB [ARGUMENT]`. It prints each thing that it sees as a line of JSON. */
import { fromUrl } from "@counterfoil/adapters/url"
import { connect, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { z } from "zod"

const [url, verb, argument] = process.argv.slice(2)
const print = (line) => console.log(JSON.stringify(line))

/** The user names the tool to call. Once it has a result, the model answers. */
const model = scriptedModel(({ messages }) => {
  const { role, content } = messages.at(-1)
  return role === "user" ? { calls: [{ name: content[0].text, params: { cents: 5 } }] } : "Done."
})

const inputSchema = z.object({ cents: z.number() })
const tools = {
  pay: tool({ inputSchema, needsApproval: true, execute: ({ cents }) => (print({ _tag: "Paid", cents }), "paid") }),
  wait: tool({
    inputSchema,
    execute: (_, { abortSignal }) => {
      print({ _tag: "Waiting" })
      return new Promise(() => abortSignal.addEventListener("abort", () => print({ _tag: "Aborted" })))
    },
  }),
}

await using client = await connect({ store: fromUrl(url), agent: { model, tools } })
const session = await client.open("shared")

const show = async (items) => {
  for await (const { event } of items) print(event)
}

const verbs = {
  run: () => show(session.run(argument)),
  watch: () => show(session.watch({ runId: argument })),
  cancel: async () => print({ _tag: "Sent", found: await session.cancel(argument) }),
  approve: () => show(session.approve(argument)).catch(({ _tag }) => print({ _tag })),
}
await verbs[verb]()
