/** A right adapter on SQLite, which each broken or odd one changes: by editing its SQL, or by wrapping its calls. */
import { DatabaseSync } from "node:sqlite"

const statements = `
PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS rows (id TEXT PRIMARY KEY, version TEXT, data TEXT); CREATE TABLE IF NOT EXISTS records (log TEXT, seq INTEGER, data TEXT, PRIMARY KEY (log, seq))
INSERT OR IGNORE INTO rows VALUES (:id, :version, :data)
UPDATE rows SET version = :version, data = :data WHERE id = :id AND version = :expected
SELECT * FROM rows WHERE id = :id
SELECT * FROM rows WHERE instr(id, :prefix) = 1 AND id > :after ORDER BY id LIMIT :limit
DELETE FROM rows WHERE id = :id AND version = :version
INSERT OR IGNORE INTO records VALUES (:log, :seq, :data)
SELECT seq, data FROM records WHERE log = :log AND seq >= :from AND seq <= :to ORDER BY seq * :sign LIMIT :limit
DELETE FROM records WHERE log = :log`

export const open = (file, [before, after] = ["", ""]) => {
  if (!statements.includes(before)) throw new Error(`The SQL has no ${before}`)
  const [schema, ...rest] = (before ? statements.replaceAll(before, () => after) : statements).trim().split("\n")
  const db = new DatabaseSync(file, { timeout: 10_000, allowUnknownNamedParameters: true })
  db.exec(schema)
  const [create, update, get, list, remove, append, read, removeLog] = rest.map((sql) => db.prepare(sql))
  return {
    maxRecordBytes: 2 ** 17,
    putSession: async (row, expected) =>
      (expected === undefined ? create.run(row) : update.run({ ...row, expected })).changes > 0,
    getSession: async (id) => get.get({ id }),
    listSessions: async (page) => list.all({ ...page, after: page.after ?? "" }),
    deleteSession: async (id, version) => void remove.run({ id, version }),
    append: async (log, seq, data) => append.run({ log, seq, data }).changes > 0,
    read: async (log, { reverse, ...range }) => read.all({ log, ...range, sign: reverse ? -1 : 1 }),
    deleteLog: async (log) => void removeLog.run({ log }),
    close: async () => db.close(),
  }
}

export const operations = ["putSession", "getSession", "listSessions", "deleteSession", "append", "read", "deleteLog"]

/** Wraps each operation in the same way. */
export const each = (store, wrap) =>
  Object.fromEntries(operations.map((op) => [op, (...args) => wrap(() => store[op](...args), op, args)]))
