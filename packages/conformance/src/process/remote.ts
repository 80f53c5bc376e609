/** The kit's side of the program that makes store calls in a child process. */
import type { StoreError } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { compare } from "../trial/checked.ts"
import type { Trial } from "../trial/Trial.ts"
import type { Batch } from "./calls.ts"
import { moduleUrl } from "./spawn.ts"

/** Another process, with its own connection. */
export interface Remote {
  /** Makes the calls there, and holds each answer against the reference's. */
  readonly checked: (batch: Batch) => Effect.Effect<void, StoreError>
  /** Makes the calls there, and gives their answers. */
  readonly unchecked: (batch: Batch) => Effect.Effect<ReadonlyArray<unknown>, StoreError>
}

/** Starts another process. */
export const remote = Effect.fnUntraced(function* (trial: Trial): Effect.fn.Return<Remote, StoreError, Scope.Scope> {
  const child = yield* trial.spawn(moduleUrl("./calls", import.meta.url))
  const unchecked = Effect.fnUntraced(function* (batch: Batch) {
    for (const call of batch.calls) trial.ledger.note(call)
    const reply = yield* child.ask(batch)
    const answers: ReadonlyArray<unknown> = Array.isArray(reply) ? reply : []
    for (const [index, call] of batch.calls.entries()) {
      yield* trial.trace.record(batch.kill ? "killed" : "child", call, Effect.succeed(answers[index]))
    }
    return answers
  })
  const checked = Effect.fnUntraced(function* (batch: Batch) {
    const answers = yield* unchecked(batch)
    for (const [index, call] of batch.calls.entries()) {
      yield* compare("child", call, trial.reference.apply(call), answers[index], trial)
    }
  })
  return { checked, unchecked }
})
