/** Where Effects become Promises, and streams become async iterables. */
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Scheduler from "effect/Scheduler"
import * as Stream from "effect/Stream"
import * as Tracer from "effect/Tracer"
import { callerContext } from "../agent/callback.ts"
import { Inside } from "../session/Seat.ts"

/** Stops a verb that is still waiting. A write that has begun is finished first, so read the session to see. */
export interface Abortable {
  readonly signal?: AbortSignal | undefined
}

const aborted = (signal: AbortSignal): Effect.Effect<never, unknown> =>
  Effect.callback((resume) => {
    const abort = (): void => resume(Effect.fail(signal.reason))
    if (signal.aborted) return abort()
    signal.addEventListener("abort", abort, { once: true })
    return Effect.sync(() => signal.removeEventListener("abort", abort))
  })

const inherited = Context.pick(Inside, Tracer.ParentSpan)

/** Runs Effects with a client's services. */
export class Edge<R> {
  readonly #services: Context.Context<R>

  constructor(services: Context.Context<R>) {
    this.#services = services
  }

  /** A call that comes from a tool or a publisher keeps its place inside the run that awaits it. */
  get #context(): Context.Context<R> {
    const caller = callerContext()
    return caller === undefined ? this.#services : Context.merge(this.#services, inherited(caller))
  }

  /** It rejects with the typed error itself, or with the signal's reason. */
  async promise<A>(effect: Effect.Effect<A, unknown, R>, options?: Abortable): Promise<A> {
    const signal = options?.signal
    signal?.throwIfAborted()
    const exit = await Effect.runPromiseExitWith(this.#context)(effect, { signal })
    if (exit._tag === "Success") return exit.value
    throw signal?.aborted === true && Cause.hasInterruptsOnly(exit.cause) ? signal.reason : Cause.squash(exit.cause)
  }

  /** For an Effect that never waits. */
  now<A>(effect: Effect.Effect<A, never, R>): A {
    const exit = Effect.runForkWith(this.#context)(
      Effect.provideService(effect, Scheduler.PreventSchedulerYield, true),
    ).pollUnsafe()
    if (exit?._tag === "Success") return exit.value
    throw exit === undefined ? new Error("An Effect that must not wait did.") : Cause.squash(exit.cause)
  }

  /** Leaving the loop ends the stream. An abort makes it throw the signal's reason. */
  iterable<A>(stream: Stream.Stream<A, unknown, R>, options?: Abortable): AsyncIterable<A> {
    const signal = options?.signal
    return Stream.toAsyncIterableWith(
      signal === undefined ? stream : Stream.interruptWhen(stream, aborted(signal)),
      this.#context,
    )
  }
}
