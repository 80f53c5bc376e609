/** The two MongoDB collections, and the store's operations on them. Every query is a point or a range of `_id`. */
import type { Row, StoreError, StoreService } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { CollectionInfo, Db, Document } from "mongodb"
import { batched } from "../batch.ts"
import { misconfigured } from "../connection.ts"
import { idRange } from "../order.ts"
import { toStoreError } from "./errors.ts"

const names = { sessions: "counterfoil_sessions", records: "counterfoil_records" }

interface SessionDocument {
  readonly _id: string
  readonly v: string
  readonly d: string
}

interface RecordDocument {
  readonly _id: string
  readonly d: string
}

/** These go on each call, so nothing in the connection string or the user's client can weaken them. */
const maxTimeMS = 10_000
const writeConcern = { w: "majority", j: true, wtimeout: 5000 } as const
const reading = { readPreference: "primary", readConcern: { level: "majority" }, raw: false, maxTimeMS } as const

const codes = { duplicateKey: 11000, namespaceExists: 48 }

/** Sorts as the number does: a letter for the count of digits, then the digits. */
const recordId = (log: string, seq: number): string =>
  seq < 0 ? `${log}:` : `${log}:${String.fromCharCode(96 + String(seq).length)}${seq}`

const toRow = ({ _id, v, d }: SessionDocument): Row => ({ id: _id, version: v, data: d })

const attempt = <A>(call: () => Promise<A>): Effect.Effect<A, StoreError> =>
  Effect.tryPromise({ try: call, catch: toStoreError })

const flaw = ({ type, options = {} }: CollectionInfo): string | undefined => {
  if (type !== "collection") return `is a ${type}`
  if (options["capped"] === true) return "is capped, so it would drop old records"
  if (options["collation"] !== undefined) return "has a collation, under which different ids can be equal"
  return undefined
}

/** Checks both collections in one round trip, and creates the missing ones if allowed. */
export const prepare = (db: Db, create: boolean): Effect.Effect<void, StoreError> =>
  attempt(async () => {
    const wanted = Object.values(names)
    const found = await db
      .listCollections({ name: { $in: wanted } }, { nameOnly: false, readPreference: "primary", raw: false })
      .toArray()
    for (const info of found) {
      const reason = flaw(info)
      if (reason === undefined) continue
      throw misconfigured(`${db.databaseName}.${info.name} ${reason}. Drop it, or use another database.`)
    }
    const missing = wanted.filter((name) => !found.some((info) => info.name === name))
    if (missing.length > 0 && !create) {
      throw misconfigured(`The MongoDB database ${db.databaseName} has no ${missing[0]}. Check its name, or run setup.`)
    }
    const ignoreRival = (cause: unknown): void => {
      if (!Predicate.hasProperty(cause, "code") || cause.code !== codes.namespaceExists) throw cause
    }
    await Promise.all(missing.map((name) => db.command({ create: name, writeConcern }).catch(ignoreRival)))
  })

/** Put-if-absent, batched. It reads the server's own reply, since `insertMany` blurs duplicates and unknown outcomes. */
const inserter = (db: Db, collection: string): ReturnType<typeof batched<Document, boolean>> =>
  batched<Document, boolean>(async (documents) => {
    // The driver throws on a write concern error, so a duplicate seen here is of a majority-committed document.
    const reply = await db.command({ insert: collection, documents, ordered: false, writeConcern, maxTimeMS })
    const errors: ReadonlyArray<{ index: number; code: number; errmsg: string }> = reply["writeErrors"] ?? []
    // After any other error the server may have stopped part-way, which leaves the whole batch in doubt.
    const other = errors.find(({ code }) => code !== codes.duplicateKey)
    if (other !== undefined) throw Object.assign(new Error(other.errmsg), other)
    const taken = new Set(errors.map(({ index }) => index))
    return (_, index) => Effect.succeed(!taken.has(index))
  }, toStoreError)

/** The seven operations on a prepared database. */
export const storeOn = (db: Db): StoreService => {
  const sessions = db.collection<SessionDocument>(names.sessions)
  const records = db.collection<RecordDocument>(names.records)
  const writing = { writeConcern, maxTimeMS }
  const insertSession = inserter(db, names.sessions)
  const insertRecord = inserter(db, names.records)

  const getSession = batched<string, Row | undefined>(async (ids) => {
    const found = await sessions.find({ _id: { $in: ids } }, { ...reading, batchSize: ids.length + 1 }).toArray()
    const rows = new Map(found.map((document) => [document._id, toRow(document)]))
    return (id) => Effect.succeed(rows.get(id))
  }, toStoreError)

  return {
    maxRecordBytes: 2 ** 20,
    putSession: ({ id, version, data }, expected) =>
      expected === undefined
        ? insertSession({ _id: id, v: version, d: data }, data.length)
        : attempt(async () => {
            const result = await sessions.updateOne(
              { _id: id, v: expected },
              { $set: { v: version, d: data } },
              writing,
            )
            return result.matchedCount === 1
          }),
    getSession: (id) => getSession(id),
    listSessions: (page) =>
      attempt(async () => {
        const { low, end } = idRange(page)
        const options = { ...reading, sort: { _id: 1 }, limit: page.limit, batchSize: page.limit } as const
        return (await sessions.find({ _id: { $gte: low, ...(end && { $lt: end }) } }, options).toArray()).map(toRow)
      }),
    deleteSession: (id, version) => Effect.asVoid(attempt(() => sessions.deleteOne({ _id: id, v: version }, writing))),
    append: (log, seq, data) => insertRecord({ _id: recordId(log, seq), d: data }, data.length),
    read: (log, { from, to, limit, reverse }) =>
      attempt(async () => {
        const options = { ...reading, sort: { _id: reverse ? -1 : 1 }, limit, batchSize: limit } as const
        const found = await records
          .find({ _id: { $gte: recordId(log, from), $lte: recordId(log, to) } }, options)
          .toArray()
        return found.map(({ _id, d }) => ({ seq: Number(_id.slice(log.length + 2)), data: d }))
      }),
    deleteLog: (log) =>
      Effect.asVoid(attempt(() => records.deleteMany({ _id: { $gt: `${log}:`, $lt: `${log};` } }, writing))),
  }
}
