/** A right adapter may be throttled or briefly unavailable, so the kit tries again, as the runtime does. */
import type { StoreError, StoreService } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import { type Call, perform } from "./Call.ts"

/** An error with no reason may be a passing one too. One that comes this often in a row is the adapter's own fault. */
const mostUnknowns = 8

/**
 * Makes a call until it gets past `Throttled` and `Unavailable`, and a few times for `Unknown`; the caller sets the
 * deadline. `isResend` says that this very write was made before.
 */
export const performWithRetries = (
  store: StoreService,
  call: Call,
  options: { readonly isResend: boolean; readonly onRetry?: (error: StoreError) => void },
): Effect.Effect<unknown, StoreError> => {
  const attempt = (failures: number): Effect.Effect<unknown, StoreError> =>
    perform(store, call).pipe(
      Effect.flatMap((answer) =>
        answer === false && failures > 0 && !options.isResend ? hasLanded(store, call) : Effect.succeed(answer),
      ),
      Effect.catch((error) => {
        if (error.reason === "Denied" || error.reason === "Misconfigured") return Effect.fail(error)
        if (error.reason === "Unknown" && failures >= mostUnknowns) return Effect.fail(error)
        options.onRetry?.(error)
        return Effect.andThen(Effect.sleep(Math.min(500, 2 ** failures)), attempt(failures + 1))
      }),
    )
  return attempt(0)
}

// A write that failed may still have happened, and then its retry is refused by the write itself.
const hasLanded = (store: StoreService, call: Call): Effect.Effect<boolean, StoreError> => {
  if (call.op === "putSession") {
    return Effect.map(store.getSession(call.row.id), (row) => row?.version === call.row.version)
  }
  if (call.op !== "append") return Effect.succeed(false)
  const slot = store.read(call.log, { from: call.seq, to: call.seq, limit: 1, reverse: false })
  return Effect.map(slot, (records) => records[0]?.data === call.data)
}
