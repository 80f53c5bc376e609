/** Taking the gate: in order within a client, and through the log between clients. */
import * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
import { about } from "../about.ts"
import { type ClientClosed, type OutcomeUnknown, type ReadError, SessionGateTimeout } from "../errors.ts"
import type { Commit } from "../log/Commit.ts"
import { elapsed } from "../log/Db.ts"
import { runningIn } from "../log/Head.ts"
import type { Decide } from "../log/Log.ts"
import { gateWait } from "../telemetry.ts"
import { type Client, clientClosed } from "./Client.ts"
import { takenOver } from "./drafts.ts"
import { hasLapsed } from "./lease.ts"
import type { Mirror } from "./Mirror.ts"
import { makeWake, type Wake } from "./Wake.ts"

const FIRST_LOOK_MS = 5
const SLOWEST_LOOK_MS = 200

const front = (mirror: Mirror): Wake | undefined => mirror.line.values().next().value

/** Takes the last place in the session's line, and gives the function that leaves it. Closing the client waits for that. */
export const joinLine = (client: Client, mirror: Mirror, place: Wake): (() => void) => {
  mirror.line.add(place)
  const done = client.hold()
  return () => {
    if (mirror.line.delete(place)) front(mirror)?.ring()
    done()
  }
}

/** Keeps a place in line for as long as the effect runs. */
const inLine = <A, E>(client: Client, mirror: Mirror, place: Wake, effect: Effect.Effect<A, E>): Effect.Effect<A, E> =>
  Effect.acquireUseRelease(
    Effect.sync(() => joinLine(client, mirror, place)),
    () => effect,
    Effect.sync,
  )

/** How to take the gate. */
export interface Entrance<E> {
  /** The commit that takes it, decided while nobody holds it. */
  readonly decide: Decide<E>
  /** Checked whenever the waiter is woken. True stops the wait, and nothing is written. */
  readonly giveUp?: () => boolean
}

/** What taking the gate can fail with. */
export type EntranceError = ReadError | OutcomeUnknown | SessionGateTimeout | ClientClosed

/** Waits until `place` is first in line and the gate is free, taking over a lapsed lease, and then commits. */
export const enter = Effect.fnUntraced(function* <E>(
  client: Client,
  mirror: Mirror,
  place: Wake,
  { decide, giveUp }: Entrance<E>,
): Effect.fn.Return<Commit | undefined, E | EntranceError> {
  const { log } = mirror
  const waitMs = log.db.settings.gateWait
  const since = yield* elapsed
  const found: { gate: "free" | "held" | "lapsed" } = { gate: "free" }
  const decideOrWait: Decide<E> = (now) =>
    Effect.flatMap(elapsed, (seen) => {
      found.gate = "free"
      if (giveUp?.() === true) return Effect.undefined
      if (!hasLapsed(log.lease, now, seen)) {
        found.gate = "held"
        return Effect.undefined
      }
      const run = runningIn(log.head)
      if (run === undefined) return decide(now)
      found.gate = "lapsed"
      return Effect.succeed(takenOver(log, now, run))
    })

  for (let look = FIRST_LOOK_MS; ;) {
    if (giveUp?.() === true) return undefined
    if (client.closed) return yield* clientClosed()
    const first = front(mirror) === place
    const waited = Metric.update(gateWait, ((yield* elapsed) - since) / 1000)
    if (first) {
      const commit = yield* log.write(decideOrWait)
      if (found.gate === "free") return yield* Effect.as(waited, commit)
      if (found.gate === "lapsed") continue
    }
    const waitedMs = Math.round((yield* elapsed) - since)
    if (waitedMs >= waitMs) {
      yield* waited
      const what = `was busy for all of a ${waitedMs} ms wait. Try again later, cancel its run, or raise gateWait.`
      return yield* new SessionGateTimeout({ ...about(log.row.id, what), waitedMs })
    }
    yield* Effect.timeoutOption(place.wait, Math.min(first ? look : Infinity, waitMs - waitedMs))
    if (first) look = Math.min(look * 2, SLOWEST_LOOK_MS)
  }
})

/** Takes the gate for one commit. */
export const commitAlone = <E>(
  client: Client,
  mirror: Mirror,
  entrance: Entrance<E>,
): Effect.Effect<Commit | undefined, E | EntranceError> =>
  Effect.flatMap(makeWake, (place) => {
    const entering = inLine(client, mirror, place, enter(client, mirror, place, entrance))
    const { giveUp } = entrance
    return giveUp === undefined ? entering : mirror.subscribed(() => giveUp() && place.ring(), entering)
  })
