/** What the compiler must infer and refuse. It is never run. A type that decays to `any` leaves a directive unused. */
import * as Sqlite from "@counterfoil/adapters/sqlite"
import { fromUrl } from "@counterfoil/adapters/url"
import * as Kit from "@counterfoil/conformance"
import { Agent, Session } from "@counterfoil/core"
import { AgentEvent } from "@counterfoil/core/events"
import { connect, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { createHandler } from "@counterfoil/http"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { z } from "zod"

export const refund = tool({
  inputSchema: z.object({ amount: z.number(), note: z.string().optional() }),
  needsApproval: ({ amount }) => amount > 100,
  execute: (args, { abortSignal }) => {
    abortSignal.throwIfAborted()
    // @ts-expect-error It is a number.
    args.amount satisfies string
    // @ts-expect-error It may be absent.
    args.note satisfies string
    // @ts-expect-error The schema has no such field.
    console.log(args.currency)
    return args.amount.toFixed(2)
  },
})

export const model = scriptedModel(["Done."])
export const client = await connect({ store: fromUrl("memory:"), agent: { model, tools: { refund } } })
export const session = await client.open("user-42")
export const run = session.run("Refund me.")

// @ts-expect-error A URL is not a store.
await connect({ store: "memory:" })

for await (const { event, receipt } of run) {
  event.runId satisfies string
  // @ts-expect-error Only some events have a receipt.
  console.log(receipt.leafId)
  // @ts-expect-error Only a delta has this.
  console.log(event.delta)
  // @ts-expect-error There is no such event.
  if (event._tag === "TextDone") break
  if (event._tag === "ToolCall") {
    event.toolName satisfies string
    // @ts-expect-error It is a string.
    event.toolName satisfies number
  }
  if (AgentEvent.isTerminal(event)) event._tag satisfies "RunCompleted" | "RunFailed" | "RunCancelled"
  AgentEvent.match(event, { TextDelta: ({ delta }) => delta, orElse: () => "" }) satisfies string
  // @ts-expect-error The union is open, so a fallback is required.
  AgentEvent.match(event, { TextDelta: () => "" })
}

export const handler = createHandler({ client, authorize: (request, id) => request.url.includes(id) })
// @ts-expect-error A handler needs authorize.
createHandler({ client })

export const results = Kit.run("./adapter.ts")
// @ts-expect-error A seed is a number.
Kit.run("./adapter.ts", { seed: "1" })

const tools = Toolkit.make(
  Tool.make("find", { parameters: Schema.Struct({ id: Schema.Finite }), success: Schema.String }),
)
const handlers = tools.toLayer({ find: ({ id }) => Effect.succeed(id.toFixed()) })
export const store = Sqlite.layer({ path: "counterfoil.db" })

export const program = Effect.gen(function* () {
  const opened = yield* Session.open({ id: "user-42", agent: yield* Agent.make({ tools }) })
  return yield* Stream.runCollect(opened.run("Where is my order?"))
})

await Effect.runPromise(Effect.provide(program, [store, model, handlers]))
// @ts-expect-error The store is missing.
await Effect.runPromise(Effect.provide(program, [model, handlers]))
// @ts-expect-error The tool's handler is missing.
await Effect.runPromise(Effect.provide(program, [store, model]))
