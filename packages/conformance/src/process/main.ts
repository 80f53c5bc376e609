import { on } from "node:events"
/** The entry point of a child process: connects, then answers the kit's requests one at a time. */
import { StoreError } from "@counterfoil/core/store"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { loadLaunch, type Program, type Reply, type Start } from "./protocol.ts"

const messages = on(process, "message")
const receive = Effect.promise(async () => (await messages.next()).value?.[0])

const send = (reply: Reply): Effect.Effect<void> => Effect.sync(() => void process.send?.(reply))

const sendFailure = (cause: Cause.Cause<unknown>): Effect.Effect<void> =>
  send({ error: StoreError.from(Cause.squash(cause)).message })

const die = (value: unknown): Effect.Effect<never> =>
  Effect.callback<never>(() => {
    const reply: Reply = { value, dying: true }
    process.send?.(reply, () => process.kill(process.pid, "SIGKILL"))
  })

const serve = Effect.gen(function* () {
  const start: Start = yield* receive
  const { layer } = yield* loadLaunch(start)
  const module: { default: Program<unknown> } = yield* Effect.promise(() => import(start.program))
  const connection = yield* Layer.build(layer)
  yield* send({ value: undefined, dying: false })
  yield* receive.pipe(
    Effect.flatMap((request) => module.default(request, die)),
    Effect.flatMap((value) => send({ value, dying: false })),
    Effect.catchCause(sendFailure),
    Effect.forever,
    Effect.provideContext(connection),
  )
})

// A child never outlives the kit.
process.on("disconnect", () => process.exit(1))
Effect.runFork(serve.pipe(Effect.catchCause(sendFailure), Effect.scoped))
