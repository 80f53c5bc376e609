/** Turns whose readers behave in every way that readers do. */
import { type AgentSource, type Session, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import * as Schema from "effect/Schema"

const answer = ["Your order ", "left the warehouse ", "this morning. ".repeat(10)]

/** It calls a tool on "Look it up.", sends half an answer and no more on "Hang.", and otherwise just answers. */
export const agent: AgentSource = {
  model: scriptedModel(
    ({ messages, index }) => {
      const [last] = messages.at(-1)?.content ?? []
      const asked = typeof last === "object" && last.type === "text" ? last.text : ""
      if (asked === "Look it up.") return { calls: [{ name: "lookUp", params: { order: index } }] }
      return { text: answer, hang: asked === "Hang." }
    },
    { record: false },
  ),
  tools: {
    lookUp: tool({
      inputSchema: Schema.toStandardSchemaV1(Schema.Struct({ order: Schema.Finite })),
      jsonSchema: { type: "object" },
      execute: ({ order }) => ({ order, status: "shipped" }),
    }),
  },
}

/** Reads one item and then stops reading, without saying so. The reader lives as long as the result is kept. */
export const stall = async <A>(items: AsyncIterable<A>): Promise<AsyncIterator<A>> => {
  const iterator = items[Symbol.asyncIterator]()
  await iterator.next()
  return iterator
}

const drain = async (items: AsyncIterable<unknown>): Promise<void> => {
  for await (const _ of items);
}

const leave = async (items: AsyncIterable<unknown>): Promise<void> => {
  for await (const _ of items) break
}

/** One signal for the life of the process, as a server has for its shutdown. A listener left on it would be a leak. */
const forever = new AbortController().signal

const readers: ReadonlyArray<(run: ReturnType<Session["run"]>, session: Session) => unknown> = [
  drain,
  leave,
  stall,
  () => "nobody reads",
  (run) => run.on("TextDelta", () => {}),
  (_, session) => leave(session.watch({ from: "run", signal: forever })),
  async (run, session) => {
    const tab = new AbortController()
    await leave(run)
    const watching = drain(session.watch({ from: "now", signal: tab.signal }))
    void run.done.finally(() => tab.abort())
    await watching.catch((error: unknown) => (error === tab.signal.reason ? undefined : Promise.reject(error)))
  },
]

/** Takes one turn to its end. `index` picks the reader, and whether there is a tool call. */
export const takeTurn = async (session: Session, index: number): Promise<void> => {
  const run = session.run(index % 2 === 0 ? "Look it up." : "Where is my order?", { signal: forever })
  await readers[index % readers.length]?.(run, session)
  const { status } = await run.done
  if (status !== "completed") throw new Error(`A run of ${session.id} ended as ${status}`)
}
