/** Opens a SQLite file with the settings that the promises need, and explains what goes wrong with it. */
import { existsSync } from "node:fs"
import { dirname } from "node:path"
import { DatabaseSync } from "node:sqlite"
import { StoreError, type StoreErrorReason } from "@counterfoil/core/store"
import * as Predicate from "effect/Predicate"
import { misconfigured } from "../connection.ts"
import { schema, tableCount } from "./tables.ts"

/** Records are often a few kilobytes. Smaller pages leave more of themselves empty; larger ones slow each commit. */
const pageBytes = 8192

/** These last for one connection. `fullfsync` is for macOS, where a plain sync stops at the drive's cache. */
const settings = `
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA secure_delete = ON;
  PRAGMA wal_autocheckpoint = ${2 ** 22 / pageBytes}`

/** SQLite's own wait for a lock blocks the event loop, so it is off: a busy file throws, and the caller tries again. */
export const open = (path: string, create: boolean): DatabaseSync => {
  if (!existsSync(path)) {
    if (!create) throw misconfigured(`There is no SQLite database at ${path}. Check the path.`)
    if (!existsSync(dirname(path))) throw misconfigured(`Cannot create ${path}: its folder does not exist.`)
  }
  const db = new DatabaseSync(path, { timeout: 0 })
  try {
    db.exec(settings)
    const ready = db.prepare(tableCount.query).get()?.["count"] === tableCount.whole
    if (!ready && !create) throw misconfigured(`${path} has no Counterfoil tables. Check the path, or run setup.`)
    if (!ready) db.exec(`PRAGMA page_size = ${pageBytes}`)
    if (db.prepare("PRAGMA journal_mode = WAL").get()?.["journal_mode"] !== "wal") {
      throw misconfigured(`${path} cannot use a write-ahead log. Put it on a local disk.`)
    }
    if (!ready) transaction(db, () => db.exec(schema))
    return db
  } catch (cause) {
    db.close()
    throw cause
  }
}

/** Takes the write lock first: a transaction that reads and then writes can lose its snapshot. */
export const transaction = <A>(db: DatabaseSync, work: () => A): A => {
  db.exec("BEGIN IMMEDIATE")
  try {
    const result = work()
    db.exec("COMMIT")
    return result
  } finally {
    if (db.isTransaction) db.exec("ROLLBACK")
  }
}

const busyCode = 5

/** How long emptying the log may block the event loop, and all writers, while reads that are under way end. */
export const drainMs = 25

/**
 * Empties the write-ahead log, which still holds the pages as they were before a delete. It throws if a writer is in
 * the way, and gives false if a reader is.
 *
 * Busy processes never leave the log unused by chance. Only SQLite's own wait keeps writers out while readers drain.
 */
export const emptyWal = (db: DatabaseSync): boolean => {
  // So that the wait is not spent on a writer.
  transaction(db, () => undefined)
  db.exec(`PRAGMA busy_timeout = ${drainMs}`)
  try {
    return db.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()?.["busy"] === 0
  } finally {
    db.exec("PRAGMA busy_timeout = 0")
  }
}

/** The cause to give when {@link emptyWal} could not. */
export const walInUse = (): Error =>
  Object.assign(new Error("deleted text stays in the write-ahead log while it is in use"), { errcode: busyCode })

const codeOf = (cause: unknown): number =>
  Predicate.hasProperty(cause, "errcode") && typeof cause.errcode === "number" ? cause.errcode & 255 : 0

/** Whether another connection was in the way. Nothing was written. */
export const isBusy = (error: StoreError): boolean => codeOf(error.cause) === busyCode

/** By SQLite's primary result code. */
const advice: Readonly<Record<number, readonly [StoreErrorReason, string]>> = {
  1: ["Misconfigured", "Its counterfoil_ tables are not the ones that this version makes."],
  3: ["Denied", "Check the permissions of the file and its folder."],
  [busyCode]: ["Unavailable", "Another connection has kept a transaction open for seconds."],
  8: ["Denied", "This process must be able to write the file and its folder."],
  10: ["Unavailable", "Check that the disk works, and that it and any quota have room."],
  11: ["Misconfigured", "The file is damaged. Restore it from a backup."],
  13: ["Unavailable", "Free some space on its disk."],
  14: ["Misconfigured", "The path must name a file, in a folder that this process can write."],
  26: ["Misconfigured", "Check the path."],
}

/** Gives a failure of SQLite its reason, and says what to do. */
export const errorAt =
  (path: string) =>
  (cause: unknown): StoreError => {
    const error = StoreError.from(cause)
    const known = advice[codeOf(cause)]
    if (known === undefined) return error
    return new StoreError({ reason: known[0], message: `SQLite at ${path}: ${error.message}. ${known[1]}`, cause })
  }
