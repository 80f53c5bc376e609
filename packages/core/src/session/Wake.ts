import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"

/**
 * Tells one fiber that it should look again. Ringing never runs that fiber on the caller's stack, so it is safe while
 * a commit is being applied. A ring that nobody waits for is kept.
 */
export interface Wake {
  readonly ring: () => void
  readonly wait: Effect.Effect<void>
}

/** Makes a {@link Wake}. */
export const makeWake: Effect.Effect<Wake> = Effect.map(Queue.dropping<void>(1), (queue) => ({
  ring: () => void Queue.offerUnsafe(queue, undefined),
  wait: Queue.take(queue),
}))
