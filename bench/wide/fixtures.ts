/** What the wide timing works on. */
import { mkdtempDisposable } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fromUrl } from "@counterfoil/adapters/url"
import { type AgentOptions, connect, type Session, tool } from "@counterfoil/core/promise"
import { type ScriptedModel, scriptedModel, type ScriptedReply } from "@counterfoil/core/testing"
import { z } from "zod"

const TEXT = "A message of about the length that people write to an assistant, or get back from one. ".repeat(6)

/** A list of that length. */
export const times = <A>(length: number, make: (index: number) => A): Array<A> =>
  Array.from({ length }, (_, index) => make(index))

/** Messages of about 500 bytes, from the user and the assistant in turn. */
export const history = (length: number): Array<{ role: "user" | "assistant"; content: string }> =>
  times(length, (index) => ({ role: index % 2 === 0 ? "user" : "assistant", content: `${index} ${TEXT}` }))

/** A folder that lasts as long as the stack. */
export const folderIn = async (stack: AsyncDisposableStack): Promise<string> =>
  stack.use(await mkdtempDisposable(join(tmpdir(), "counterfoil-wide-"))).path

const inputSchema = z.object({ bytes: z.number() })

/**
 * The user's last message directs the model: `deltas N`, `call N` for a result of N bytes, `calls N` side by side,
 * `pay` for a call that needs approval, or `hang`.
 */
export const agent = (): AgentOptions & { readonly model: ScriptedModel } => ({
  model: scriptedModel(
    ({ messages }): ScriptedReply => {
      const [part] = messages.at(-1)?.role === "user" ? (messages.at(-1)?.content ?? []) : []
      const [verb, count] = typeof part === "object" && "text" in part ? part.text.split(" ", 2) : []
      const call = (name: string, bytes: number) => ({ name, params: { bytes } })
      if (verb === "deltas") return { text: times(Number(count), () => "word ") }
      if (verb === "call") return { calls: [call("fetch", Number(count))] }
      if (verb === "calls") return { calls: times(Number(count), (index) => call("fetch", index)) }
      return verb === "pay" ? { calls: [call("pay", 1)] } : { text: "Done.", hang: verb === "hang" }
    },
    { record: false },
  ),
  tools: {
    fetch: tool({ inputSchema, execute: ({ bytes }) => "x".repeat(bytes) }),
    pay: tool({ inputSchema, needsApproval: true, execute: () => "paid" }),
  },
})

/** Fills a store, given the session `s` and a way to open others. */
export type Seed = (size: number, session: Session, open: (id: string) => Promise<Session>) => Promise<unknown>

const messages: Seed = (size, session) => session.append(history(size))

/** The shapes of store that work is timed on. */
export const seeds = {
  nothing: async () => {},
  messages,
  sessions: (size, _, open) => Promise.all(times(size, async (index) => (await open(`s${index}`)).append("Hello."))),
  runs: async (size, session) => {
    for (let count = 0; count < size; count++) await session.run("call 500").done
  },
  branches: async (size, session) => {
    const { leafId } = await session.append(history(2))
    for (let count = 0; count < size; count++) {
      await session.branch(leafId)
      await session.append(history(2))
    }
  },
  approval: (size, session, open) => messages(size, session, open).then(() => session.run("pay").done),
  owed: (size, session) => session.append(history(size + 1)),
  megabytes: (size, session) => session.run(`call ${size * 2 ** 20}`).done,
} satisfies Record<string, Seed>

/** The URL of a new SQLite store that a seed has filled. */
export const seeded = async (seed: Seed, size: number, stack: AsyncDisposableStack): Promise<string> => {
  const url = `sqlite:${join(await folderIn(stack), "wide.db")}`
  await using client = await connect({ store: fromUrl(url), agent: agent() })
  await seed(size, await client.open("s"), (id) => client.open(id))
  return url
}
