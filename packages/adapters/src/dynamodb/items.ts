/** How rows and records are laid out as DynamoDB items. This is a stored format: later versions must read it. */
import { promisify } from "node:util"
import { deflate, inflateSync } from "node:zlib"
import type { AttributeValue } from "@aws-sdk/client-dynamodb"
import type { LogRecord, Row } from "@counterfoil/core/store"
import { misconfigured } from "../connection.ts"

/** An item, or its key. */
export type Item = Record<string, AttributeValue>

/** An item is at most 400 KB, names and keys included. */
export const maxRecordBytes = 384 * 1024

/** Only rows have the index's keys, so appending a record never touches the index. */
export const sessionIndex = { name: "sessions", partition: { S: "session" } }

/** The key of a session's row. */
export const rowKey = (id: string): Item => ({ pk: { S: `s#${id}` }, sk: { N: "0" } })

/** The partition key of a log. */
export const logKey = (log: string): AttributeValue => ({ S: `l#${log}` })

const present = <A>(value: A | undefined, item: Item): A => {
  if (value !== undefined) return value
  throw misconfigured(`The DynamoDB item ${JSON.stringify(item["pk"]?.S)} is not in Counterfoil's format.`)
}

/** A row as an item. */
export const fromRow = ({ id, version, data }: Row): Item => ({
  ...rowKey(id),
  kind: sessionIndex.partition,
  id: { S: id },
  v: { S: version },
  d: { S: data },
})

/** Throws when the item is not a row. */
export const toRow = (item: Item): Row => ({
  id: present(item["id"]?.S, item),
  version: present(item["v"]?.S, item),
  data: present(item["d"]?.S, item),
})

/** A write is charged by the started kilobyte. Names and the sort key take 16 bytes at most. */
const writeUnits = (log: string, dataBytes: number): number => Math.ceil((log.length + 2 + 16 + dataBytes) / 1024)

/** A record as an item: its text in `d`, or zlib's form of it in `z` when that saves a write unit. */
export const fromRecord = async (log: string, seq: number, data: string): Promise<Item> => {
  const plainUnits = writeUnits(log, Buffer.byteLength(data))
  const packed = plainUnits > 1 ? await promisify(deflate)(data) : undefined
  const saves = packed !== undefined && writeUnits(log, packed.length) < plainUnits
  return { pk: logKey(log), sk: { N: String(seq) }, ...(saves ? { z: { B: packed } } : { d: { S: data } }) }
}

/** Throws when the item is not a record. */
export const toRecord = (item: Item): LogRecord => ({
  seq: Number(present(item["sk"]?.N, item)),
  data: item["d"]?.S ?? inflateSync(present(item["z"]?.B, item), { maxOutputLength: maxRecordBytes }).toString(),
})
