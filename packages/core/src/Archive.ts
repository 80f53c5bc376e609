/** Whole sessions as lossless lines of JSON: every branch, run and unknown field, the same from any store. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { admitId, problemIn } from "./data/admission.ts"
import type { AgentEvent } from "./data/AgentEvent.ts"
import { checked } from "./data/checked.ts"
import { type Entry, isEntry } from "./data/Entry.ts"
import { copyJson } from "./data/Json.ts"
import {
  type ClientClosed,
  type InvalidCursor,
  InvalidInput,
  type ReadError,
  type SessionExists,
  type WriteError,
} from "./errors.ts"
import { Audit } from "./log/Audit.ts"
import { bear, type Seed } from "./log/birth.ts"
import { blocksOf } from "./log/blocks.ts"
import { type Commit, cursorAt, itemsOf, parseCursor } from "./log/Commit.ts"
import { Damage, decoding, FORMAT, unsupported } from "./log/damage.ts"
import type { Db } from "./log/Db.ts"
import { decodeFacts } from "./log/facts.ts"
import { getRow, notFound, type SessionRow } from "./log/rows.ts"
import { commitsOf } from "./log/scan.ts"
import { currentClient } from "./session/Client.ts"
import { invalidCursor } from "./session/watch.ts"
import type { Store } from "./Store.ts"

const SessionLine = Schema.Struct({
  type: Schema.Literal("session"),
  format: Schema.Int.check(Schema.isGreaterThan(0)),
  id: Schema.String,
  createdAt: Schema.Finite,
  parentId: Schema.optionalKey(Schema.String),
})

const CommitLine = Schema.Struct({
  type: Schema.Literal("commit"),
  token: Schema.String.check(Schema.isPattern(/^[\w-]{2,16}$/)),
  at: Schema.Int,
  lease: Schema.optionalKey(Schema.Natural),
  facts: Schema.Record(Schema.String, Schema.Unknown),
})

const EndLine = Schema.Struct({ type: Schema.Literal("end"), commits: Schema.Natural })

const decodeLine = Schema.decodeUnknownEffect(
  Schema.Union([
    SessionLine,
    Schema.Struct({ type: Schema.Literal("entry"), entry: Schema.Unknown }),
    CommitLine,
    EndLine,
  ]),
)

/** A session is one `session` line; for each commit, its `entry` lines and then its `commit` line; and one `end` line. */
export type Line =
  | typeof SessionLine.Type
  | { readonly type: "entry"; readonly entry: Entry }
  | typeof CommitLine.Type
  | typeof EndLine.Type

type ExportError = ReadError | InvalidInput | ClientClosed

const liveRow = Effect.fnUntraced(function* (
  id: string,
): Effect.fn.Return<readonly [Db, SessionRow], ExportError, Store> {
  const { db } = yield* currentClient
  const row = yield* getRow(db, yield* checked(() => admitId(id)))
  return row?.state === "live" ? [db, row] : yield* notFound(id)
})

/** An expiry's tombstone is left out, or the copy would be deleted too. */
const audited = (db: Db, row: SessionRow, audit: Audit): Stream.Stream<Commit, ReadError> =>
  commitsOf(db, row).pipe(
    Stream.filter(({ facts }) => facts.expired !== true),
    Stream.mapEffect((commit) =>
      Effect.as(
        decoding(row.id, () => audit.add(commit)),
        commit,
      ),
    ),
  )

/** The lines of a session. At damage, the stream gives every whole commit before it, and then fails with no `end`. */
export const read = (id: string): Stream.Stream<Line, ExportError, Store> =>
  Stream.unwrap(
    Effect.map(liveRow(id), ([db, row]) => {
      const { createdAt, parentId } = row
      const audit = new Audit()
      const lines = Stream.map(audited(db, row, audit), ({ token, at, lease, entries, body }): Array<Line> => {
        const commit: Line = { type: "commit", token, at, ...(lease !== undefined && { lease }), facts: body }
        return [...entries.map((entry): Line => ({ type: "entry", entry })), commit]
      })
      const first: Line = {
        type: "session",
        format: FORMAT,
        id,
        createdAt,
        ...(parentId !== undefined && { parentId }),
      }
      return Stream.succeed(first).pipe(
        Stream.concat(Stream.flattenIterable(lines)),
        Stream.concat(Stream.sync((): Line => ({ type: "end", commits: audit.commits }))),
      )
    }),
  )

/** What one commit added to a session. */
export interface Change {
  /** `changes` can go on after it. */
  readonly cursor: string
  readonly at: number
  readonly entries: ReadonlyArray<Entry>
  readonly events: ReadonlyArray<AgentEvent>
  /** The session's leaf, if the commit moved it. `null` is before the first entry. */
  readonly leafId: string | null | undefined
}

/** A session's stored commits, oldest first, for a reader that keeps a copy. At damage it gives every one before it. */
export const changes = (id: string, after?: string): Stream.Stream<Change, ExportError | InvalidCursor, Store> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const [db, row] = yield* liveRow(id)
      const last = after === undefined ? undefined : parseCursor(after)
      if (after !== undefined && last?.log !== row.log) return yield* invalidCursor(id)
      const commits = last === undefined ? audited(db, row, new Audit()) : Stream.drop(commitsOf(db, row, last.seq), 1)
      return Stream.map(commits, (commit): Change => {
        const events = itemsOf(id, row.log, commit).map(({ event }) => event)
        const { seq, at, entries, facts } = commit
        return {
          cursor: cursorAt(row.log, seq, events.length),
          at,
          entries,
          events,
          leafId: entries.at(-1)?.id ?? facts.from,
        }
      })
    }),
  )

/** Reads every record of a session, and checks its chain and its tree. Fails with `LogCorrupt` at the first fault. */
export const verify = Effect.fnUntraced(function* (
  id: string,
): Effect.fn.Return<{ readonly commits: number; readonly entries: number }, ExportError, Store> {
  const [db, row] = yield* liveRow(id)
  const audit = new Audit()
  yield* Stream.runDrain(audited(db, row, audit))
  return { commits: audit.commits, entries: audit.entries }
})

const malformed = (id: string, what: string): InvalidInput =>
  new InvalidInput({ message: `The export of session ${JSON.stringify(id)} ${what}. Nothing of it was stored.` })

/** The commits that the lines after a `session` line stand for. */
const seedsOf = <E, R>(
  db: Db,
  id: string,
  lines: Stream.Stream<unknown, E, R>,
): Stream.Stream<Seed, E | InvalidInput, R> => {
  // An entry's own structure adds some levels and bytes to what a caller could write.
  const bounds = { bytes: db.settings.maxEntryBytes + 4096, depth: db.settings.maxDepth + 8 }
  const audit = new Audit()
  let pending: Array<Entry> = []
  let ended = false
  const seedOf = ({ token, at, lease, facts }: typeof CommitLine.Type): Seed => {
    const [entries, seq] = [pending, audit.commits]
    pending = []
    copyJson(facts, "facts", bounds)
    try {
      if ("e" in facts || "expired" in facts) throw new Damage(seq, "has malformed facts")
      const commit = { seq, token, at, lease, entries, body: facts }
      audit.add({ ...commit, facts: decodeFacts(facts, { sessionId: id, seq, entries }) })
      return facts.head === undefined && blocksOf(entries).length > 1
        ? { ...commit, body: { ...facts, head: audit.head } }
        : commit
    } catch (error) {
      throw error instanceof Damage ? malformed(id, `is damaged: commit ${seq} ${error.message}`) : error
    }
  }
  const take = (line: Effect.Success<ReturnType<typeof decodeLine>>): Array<Seed> => {
    if (ended || line.type === "session") throw malformed(id, "has a line out of place")
    if (line.type === "commit") return [seedOf(line)]
    if (line.type === "end") {
      if (pending.length > 0 || line.commits !== audit.commits) throw malformed(id, "lacks some lines")
      ended = true
    } else {
      const entry = copyJson(line.entry, "entry", bounds)
      if (!isEntry(entry)) throw malformed(id, "has a malformed entry")
      const problem = entry.type === "message" ? problemIn(entry.message) : undefined
      if (problem !== undefined) throw malformed(id, `has a malformed entry: ${problem}`)
      pending.push(entry)
    }
    return []
  }
  return lines.pipe(
    Stream.mapEffect((line) =>
      decodeLine(line).pipe(
        Effect.mapError(({ message }) =>
          malformed(id, `has a malformed line: ${message.slice(0, 200).replace(/\s+/g, " ")}`),
        ),
        Effect.flatMap((decoded) => checked(() => take(decoded))),
      ),
    ),
    Stream.flattenIterable,
    Stream.concat(
      Stream.suspend(() => (ended ? Stream.empty : Stream.fail(malformed(id, "is cut short: it has no end line")))),
    ),
  )
}

const decodeSessionLine = Schema.decodeUnknownEffect(SessionLine)

/**
 * Makes a session from its parsed `session` line and the lines after it, whole or not at all. It publishes nothing, and
 * fails with `SessionExists`, before reading `rest`, if the id is in use.
 */
export const write = Effect.fnUntraced(function* <E, R>(
  first: unknown,
  rest: Stream.Stream<unknown, E, R>,
): Effect.fn.Return<string, E | WriteError | SessionExists, R | Store> {
  const client = yield* currentClient
  const { db } = client
  const session = yield* Effect.mapError(
    decodeSessionLine(first),
    () => new InvalidInput({ message: "An export must start with a session line: type, format, id and createdAt." }),
  )
  const id = yield* checked(() => admitId(session.id))
  if (session.parentId !== undefined) yield* checked(() => admitId(session.parentId))
  if (session.format > FORMAT) return yield* unsupported(id, session.format)
  const seeds = Stream.suspend(() => seedsOf(db, id, rest))
  return yield* client.finishing(() => bear(db, id, session, seeds, () => Effect.succeed(id)))
})
