/** Making a session that starts with a history. Its row says `forking` until all of the log is there. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { about } from "../about.ts"
import { type OutcomeUnknown, type ReadError, SessionExists } from "../errors.ts"
import { appendRecord } from "./append.ts"
import { blocksOf, recordsOf } from "./blocks.ts"
import type { Commit } from "./Commit.ts"
import { corrupt } from "./damage.ts"
import { briefly, type Db, elapsed, pause, persist } from "./Db.ts"
import { NO_TOKEN } from "./record.ts"
import { createRow, getRow, moveRow, notFound, purge, type SessionRow } from "./rows.ts"
import { readDown } from "./scan.ts"

type BirthError = ReadError | OutcomeUnknown

/** Waits for a fork to end. One whose log has not grown for a whole lease is dead, and is marked for deletion. */
const outlast = Effect.fnUntraced(function* (db: Db, row: SessionRow) {
  let top: number | undefined
  let grewAt = yield* elapsed
  for (let delay = 20; ; delay = Math.min(delay * 2, 500)) {
    const [record] = yield* readDown(db, row, 1)
    const now = yield* elapsed
    if (record?.seq !== top) [top, grewAt] = [record?.seq, now]
    if (now - grewAt >= db.settings.lease) return yield* moveRow(db, row, "deleting")
    yield* pause(delay)
    const current = yield* getRow(db, row.id)
    if (current?.version !== row.version) return current
  }
})

/** Reads a row, and sees through whatever fork or delete is under way on it: the result is live, or nothing. */
export const settledRow = Effect.fnUntraced(function* (
  db: Db,
  id: string,
): Effect.fn.Return<SessionRow | undefined, BirthError> {
  let row = yield* getRow(db, id)
  while (row !== undefined && row.state !== "live") {
    row = yield* row.state === "forking" ? outlast(db, row) : Effect.andThen(purge(db, row), getRow(db, id))
  }
  return row
})

/** A commit for a new log. */
export type Seed = Pick<Commit, "token" | "at" | "lease" | "entries" | "body">

/** Nobody reads a `forking` log, so its records need not be written in order. */
const WRITES_AT_ONCE = 32

const fill = <E, R>(
  db: Db,
  row: SessionRow,
  seeds: Stream.Stream<Seed, E, R>,
): Effect.Effect<void, E | BirthError, R> =>
  Effect.suspend(() => {
    let previous = NO_TOKEN
    let next = 0
    let window: Array<string> = []
    const write = (data: string, seq: number): Effect.Effect<void, BirthError> =>
      Effect.flatMap(appendRecord(db, row, seq, data), (ours) =>
        ours ? Effect.void : corrupt(row.id, seq, "was written by someone else"),
      )
    // Every write must have ended before a failure deletes the log.
    const flush = Effect.suspend(() => {
      const writes = window.map((data) => Effect.uninterruptible(write(data, next++)))
      window = []
      return Effect.all(writes, { concurrency: "unbounded", discard: true })
    })
    const add = Effect.fnUntraced(function* ({ token, at, lease, entries, body }: Seed) {
      const commit = { token, previous, blocks: blocksOf(entries), body, lease, leaseMeanwhile: lease, time: () => at }
      previous = token
      for (const data of recordsOf(commit, db.store.maxRecordBytes))
        if (window.push(data) >= WRITES_AT_ONCE) yield* flush
    })
    return Effect.andThen(Stream.runForEach(seeds, add), flush)
  })

/** Gives up on a fork. If its row turns out to be live after all, gives that. */
const discard = Effect.fnUntraced(function* (db: Db, row: SessionRow) {
  const current = yield* moveRow(db, row, "deleting")
  if (current?.log === row.log && current.state === "live") return current
  yield* current?.log === row.log ? purge(db, current) : persist(db, db.store.deleteLog(row.log))
  return undefined
})

/**
 * Makes a session from commits, whole or not at all. `born` runs once it is live, with no chance of interruption
 * before it.
 */
export const bear = <A, E, R>(
  db: Db,
  id: string,
  { parentId, createdAt }: { readonly parentId?: string | undefined; readonly createdAt?: number },
  seeds: Stream.Stream<Seed, E, R>,
  born: (row: SessionRow) => Effect.Effect<A>,
): Effect.Effect<A, E | BirthError | SessionExists, R> =>
  Effect.uninterruptibleMask(
    Effect.fnUntraced(function* (restore) {
      let made = yield* createRow(db, id, { parentId, state: "forking" })
      while (made.row?.state !== "forking" || !made.ours) {
        if (made.row?.state === "live" || (yield* restore(settledRow(db, id))) !== undefined) {
          return yield* new SessionExists(about(id, "exists already. Choose another id, or delete it first."))
        }
        made = yield* createRow(db, id, { parentId, state: "forking" })
      }
      const { row } = made
      const outcome = yield* restore(fill(db, row, seeds)).pipe(
        Effect.andThen(moveRow(db, row, "live", createdAt)),
        Effect.flatMap((now) => (now?.log === row.log && now.state === "live" ? Effect.succeed(now) : notFound(id))),
        Effect.exit,
      )
      if (outcome._tag === "Success") return yield* born(outcome.value)
      const live = yield* Effect.orElseSucceed(briefly(discard(db, row)), () => undefined)
      return yield* live === undefined ? Effect.failCause(outcome.cause) : born(live)
    }),
  )
