/** Every verb, through Effect and through Promises, each on a connection that has read nothing yet. */
import { fromUrl } from "@counterfoil/adapters/url"
import { Agent, Session, type Store } from "@counterfoil/core"
import { type Client, connect, type Session as Handle } from "@counterfoil/core/promise"
import { Effect, Exit, Layer, Scope, Stream } from "effect"
import { agent, history, type Seed, seeded, seeds, times } from "./fixtures.ts"
import { row, table, timeBoth } from "./timing.ts"

type Result<A> = Promise<A> | Effect.Effect<A, unknown, Store>
type Items = AsyncIterable<unknown> | Stream.Stream<unknown, unknown>

/** What the two APIs have in common, so that each piece of work is written once. */
interface Api {
  readonly session: Handle | Session.Session
  readonly store: Pick<Client | typeof Session, "list" | "delete" | "expire" | "abandoned">
  readonly open: (id: string) => Result<unknown>
  readonly get: <A>(result: Result<A>) => Promise<A>
  /** Reads a stream to its end, or to its `count`th item. */
  readonly drain: (items: Items, count?: number) => Promise<void>
}

const connectTo = async (kind: "Effect" | "Promise", url: string, stack: AsyncDisposableStack): Promise<Api> => {
  const scope = stack.adopt(Scope.makeUnsafe(), (opened) => Effect.runPromise(Scope.close(opened, Exit.void)))
  const run = Effect.runPromiseWith(await Effect.runPromise(Layer.buildWithScope(fromUrl(url), scope)))
  const get: Api["get"] = (result) => (Effect.isEffect(result) ? run(result) : result)
  const drain: Api["drain"] = async (items, count = Infinity) => {
    if (!(Symbol.asyncIterator in items)) return run(Stream.runDrain(Stream.take(items, count)))
    let seen = 0
    for await (const _ of items) if (++seen === count) return
  }
  if (kind === "Promise") {
    const client = stack.use(await connect({ store: fromUrl(url), agent: agent() }))
    const session = (await client.get("s")) ?? (await client.open("s"))
    return { session, store: client, open: (id) => client.open(id), get, drain }
  }
  const made = await run(Scope.provide(Agent.make(agent()), scope))
  const open = (id: string) => Session.open({ id, agent: made })
  const session = (await run(Session.get({ id: "s", agent: made }))) ?? (await run(open("s")))
  return { session, store: Session, open, get, drain }
}

type Case = readonly [name: string, seed: Seed, size: number, work: (api: Api, size: number) => Promise<unknown>]

const EVENTS_OF_A_TOOL_TURN = 14

const pageThrough = async ({ session, get }: Api): Promise<void> => {
  let before: string | undefined
  do before = (await get(session.transcript({ before }))).before
  while (before !== undefined)
}

const listAll = async ({ store, get }: Api): Promise<void> => {
  let after: string | undefined
  do after = (await get(store.list({ after }))).next
  while (after !== undefined)
}

const decide = async ({ session, get, drain }: Api, verb: "approve" | "deny"): Promise<void> => {
  for (const { approvalId } of await get(session.approvals())) await drain(session[verb](approvalId))
}

const signalAll = async ({ session, get, drain }: Api): Promise<void> => {
  await drain(session.run("hang"), 3)
  await get(session.steer("Also this."))
  await get(session.pause())
  await get(session.cancel())
}

const watchTogether = ({ session, drain }: Api, size: number): Promise<unknown> =>
  Promise.all([...times(size, () => drain(session.watch(), EVENTS_OF_A_TOOL_TURN)), drain(session.run("call 500"))])

const cases: ReadonlyArray<Case> = [
  ["`messages`, messages", seeds.messages, 1000, ({ session, get }) => get(session.messages())],
  ["`messages`, branches", seeds.branches, 100, ({ session, get }) => get(session.messages())],
  ["`messages`, MB in one entry", seeds.megabytes, 2, ({ session, get }) => get(session.messages())],
  ["`transcript`, all pages, messages", seeds.messages, 1000, pageThrough],
  ["`entries`, branches", seeds.branches, 100, ({ session, get }) => get(session.entries())],
  ["`append`, messages at once", seeds.nothing, 1000, ({ session, get }, size) => get(session.append(history(size)))],
  ["`run`, messages before it", seeds.messages, 1000, ({ session, drain }) => drain(session.run("call 500"))],
  ["`run`, deltas", seeds.nothing, 1000, ({ session, drain }, size) => drain(session.run(`deltas ${size}`))],
  [
    "`run`, MB in a result",
    seeds.nothing,
    2,
    ({ session, drain }, size) => drain(session.run(`call ${size * 2 ** 20}`)),
  ],
  ["`run`, parallel calls", seeds.nothing, 20, ({ session, drain }, size) => drain(session.run(`calls ${size}`))],
  [
    "`run`, waiters",
    seeds.nothing,
    100,
    ({ session, drain }, size) => Promise.all(times(size, () => drain(session.run("Hi.")))),
  ],
  ["`resume`, messages", seeds.owed, 1000, ({ session, drain }) => drain(session.resume())],
  ["`approve`, messages", seeds.approval, 1000, (api) => decide(api, "approve")],
  ["`deny`, messages", seeds.approval, 1000, (api) => decide(api, "deny")],
  ["`run`, `steer`, `pause`, `cancel`, messages", seeds.messages, 1000, signalAll],
  ["`watch`, stored runs", seeds.runs, 100, ({ session, drain }) => drain(session.watch({ follow: false }))],
  ["`watch`, live watchers", seeds.nothing, 100, watchTogether],
  [
    "`runState`, `runs`, `usage`, stored runs",
    seeds.runs,
    100,
    ({ session, get }) => Promise.all([get(session.runState()), get(session.runs()), get(session.usage())]),
  ],
  ["`branch`, messages", seeds.messages, 1000, ({ session, get }) => get(session.branch(session.leafId))],
  ["`fork`, messages", seeds.messages, 1000, ({ session, get }) => get<unknown>(session.fork())],
  ["`compact`, messages", seeds.messages, 1000, ({ session, get }) => get(session.compact())],
  ["`delete`, messages", seeds.messages, 1000, ({ store, get }) => get(store.delete("s"))],
  [
    "`open`, sessions",
    seeds.sessions,
    100,
    ({ open, get }, size) => Promise.all(times(size, (index) => get(open(`s${index}`)))),
  ],
  ["`list`, all pages, sessions", seeds.sessions, 100, listAll],
  ["`abandoned`, sessions", seeds.sessions, 100, ({ store, get }) => get(store.abandoned())],
  ["`expire`, sessions", seeds.sessions, 100, ({ store, get }) => get(store.expire({ olderThan: 0 }))],
]

/** Prints the table. */
export const timeVerbs = async (): Promise<void> => {
  table(
    "Verbs",
    "verb, and what grows",
    "usual",
    "Effect",
    "at ten times",
    "growth",
    "Promise",
    "at ten times",
    "growth",
  )
  for (const [name, seed, size, work] of cases) {
    const through = (kind: "Effect" | "Promise"): Promise<Array<string>> =>
      timeBoth({
        size,
        prepare: async (count, stack) => {
          const api = await connectTo(kind, await seeded(seed, count, stack), stack)
          return () => work(api, count)
        },
      })
    row(name, size.toLocaleString("en"), ...(await through("Effect")), ...(await through("Promise")))
  }
}
