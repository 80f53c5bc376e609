/** A third party's adapter module. It uses nothing of Counterfoil but the contract's types. */
import { DatabaseSync, type SQLInputValue } from "node:sqlite"
import type { PromiseStore, Row } from "@counterfoil/core/store"

const schema = `
  PRAGMA busy_timeout = 10000;
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, version TEXT, data TEXT);
  CREATE TABLE IF NOT EXISTS records (log TEXT, seq INTEGER, data TEXT, PRIMARY KEY (log, seq))`

/** Opens one connection. */
export default async function connect(): Promise<PromiseStore> {
  const db = new DatabaseSync("own-adapter.db")
  db.exec(schema)
  const wrote = (sql: string, ...values: Array<SQLInputValue>): boolean => db.prepare(sql).run(...values).changes === 1
  const rows = (rest: string, ...values: Array<SQLInputValue>): Array<Row> =>
    db
      .prepare(`SELECT * FROM sessions ${rest}`)
      .all(...values)
      .map(({ id, version, data }) => ({ id: String(id), version: String(version), data: String(data) }))

  return {
    maxRecordBytes: 2 ** 16,
    putSession: async ({ id, version, data }, expected) =>
      expected === undefined
        ? wrote("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?)", id, version, data)
        : wrote("UPDATE sessions SET version = ?, data = ? WHERE id = ? AND version = ?", version, data, id, expected),
    getSession: async (id) => rows("WHERE id = ?", id)[0],
    listSessions: async ({ prefix, after = "", limit }) =>
      rows("WHERE instr(id, ?) = 1 AND id > ? ORDER BY id LIMIT ?", prefix, after, limit),
    deleteSession: async (id, version) => void wrote("DELETE FROM sessions WHERE id = ? AND version = ?", id, version),
    append: async (log, seq, data) => wrote("INSERT OR IGNORE INTO records VALUES (?, ?, ?)", log, seq, data),
    read: async (log, { from, to, limit, reverse }) =>
      db
        .prepare(
          `SELECT * FROM records WHERE log = ? AND seq BETWEEN ? AND ? ORDER BY seq ${reverse ? "DESC" : ""} LIMIT ?`,
        )
        .all(log, from, to, limit)
        .map(({ seq, data }) => ({ seq: Number(seq), data: String(data) })),
    deleteLog: async (log) => void wrote("DELETE FROM records WHERE log = ?", log),
    close: async () => db.close(),
  }
}
