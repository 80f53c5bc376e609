/** Reaching the holder of a run, in this process or any other, by a commit that leaves the gate alone. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { WriteError } from "../errors.ts"
import type { Signal } from "../log/Commit.ts"
import { elapsed } from "../log/Db.ts"
import { type RunHead, runningIn } from "../log/Head.ts"
import type { Log } from "../log/Log.ts"
import { takenOver } from "./drafts.ts"
import { hasLapsed } from "./lease.ts"
import type { Mirror } from "./Mirror.ts"
import { enclosingRun, type Seat } from "./Seat.ts"

/** Stores a signal for the running run, or only for `runId`. False means that there is no such run. */
export const send = (log: Log, signal: Signal, runId?: string): Effect.Effect<boolean, WriteError> => {
  const target = (): RunHead | undefined => {
    const run = runningIn(log.head)
    return runId === undefined || run?.id === runId ? run : undefined
  }
  return Effect.map(
    log.write(() =>
      Effect.sync(() => {
        const run = target()
        return run && { gate: "signal" as const, facts: { runId: run.id, signal } }
      }),
    ),
    (commit) => commit !== undefined,
  )
}

/** Ends the run of a holder that is gone, if `isGone` says so of the log as it then is. */
export const endIfGone = (mirror: Mirror, isGone: typeof hasLapsed): Effect.Effect<void, WriteError> => {
  const { log } = mirror
  const goneRun = Effect.fnUntraced(function* (now: number) {
    // A lease of our own is alive for as long as its holder stands in line.
    const alive = log.lease?.ours === true && mirror.line.size > 0
    return !alive && isGone(log.lease, now, yield* elapsed) ? runningIn(log.head) : undefined
  })
  const takeOver = log.write((now) => Effect.map(goneRun(now), (run) => run && takenOver(log, now, run)))
  return Effect.flatMap(Effect.flatMap(Clock.currentTimeMillis, goneRun), (run) =>
    run ? Effect.asVoid(takeOver) : Effect.void,
  )
}

/** Sends a signal. A cancel also waits for a run of this client to end, and ends one whose holder is gone. */
export const signal = (seat: Seat, sent: Signal, runId?: string): Effect.Effect<boolean, WriteError> =>
  seat.use(
    Effect.fnUntraced(function* (mirror) {
      // A run that was started just before this call gets to take the gate first.
      yield* Effect.yieldNow
      const { run } = mirror
      if (!(yield* seat.client.finishing(() => send(mirror.log, sent, runId)))) return false
      if (sent.type !== "cancel") return true
      const local = run ?? mirror.run
      if (local === undefined) yield* Effect.ignore(endIfGone(mirror, hasLapsed))
      else if ((yield* enclosingRun(mirror)) === undefined) yield* local.ended
      return true
    }),
  )
