/** A durable session with one tool, in Effect. */
import * as Sqlite from "@counterfoil/adapters/sqlite"
import { Agent, Session } from "@counterfoil/core"
import { scriptedModel } from "@counterfoil/core/testing"
import { Console, Effect, Schema, Stream } from "effect"
import { Tool, Toolkit } from "effect/ai"

const tools = Toolkit.make(
  Tool.make("findOrder", { parameters: Schema.Struct({ id: Schema.Finite }), success: Schema.String }),
)
const handlers = tools.toLayer({ findOrder: ({ id }) => Effect.succeed(`Order ${id} has shipped.`) })

// Any layer that gives Effect's LanguageModel can take its place.
const model = scriptedModel([{ calls: [{ name: "findOrder", params: { id: 42 } }] }, "It has shipped."])

const program = Effect.gen(function* () {
  const agent = yield* Agent.make({ system: "You help with orders.", tools })
  const session = yield* Session.open({ id: "user-42", agent })
  yield* Stream.runForEach(session.run("Where is my order?"), ({ event, receipt }) =>
    Console.log(receipt === undefined ? event._tag : `${event._tag}: stored up to ${receipt.leafId}`),
  )
})

await Effect.runPromise(Effect.provide(program, [Sqlite.layer({ path: "counterfoil.db" }), model, handlers]))
