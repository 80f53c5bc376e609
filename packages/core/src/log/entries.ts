/**
 * Entries as they are stored. The usual messages and parts are tuples, since their keys would outweigh a short message.
 * Anything else is the object itself, so fields and types from a newer version pass through untouched.
 */
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { type Entry, isEntry, MessageMarks } from "../data/Entry.ts"
import { freeze, type Json } from "../data/Json.ts"
import { Part, type Role } from "../data/Message.ts"

const ROLES: ReadonlyArray<Role> = ["system", "user", "assistant", "tool"]

/** Keys must also be in the order that decoding gives, so that a reloaded prompt has the same bytes. */
const hasKeys = (value: object, keys: ReadonlyArray<string>): boolean => {
  let index = 0
  for (const key in value) if (key !== keys[index++]) return false
  return index === keys.length
}

const TEXT = ["type", "text"]
const CALL = ["type", "id", "name", "params"]
const RESULT = ["type", "id", "name", "result"]
const MESSAGE = ["role", "content"]

const encodePart = (part: Part): unknown => {
  if (part.type === "text" && hasKeys(part, TEXT)) return part.text
  if (part.type === "tool-call" && hasKeys(part, CALL)) return ["c", part.id, part.name, part.params]
  if (part.type === "tool-result" && hasKeys(part, RESULT)) return ["r", part.id, part.name, part.result]
  return part
}

/** The stored form of a block's entries. `time` is that of the block's first record. */
export const encodeEntries = (entries: ReadonlyArray<Entry>, time: number): Array<unknown> =>
  entries.map((entry, index) => {
    if (entry.type !== "message" || !hasKeys(entry.message, MESSAGE) || !Number.isSafeInteger(entry.at)) return entry
    const { id, parentId, at, type: _, message, ...marks } = entry
    const parent = parentId === undefined ? null : parentId === entries[index - 1]?.id ? 0 : parentId
    const tuple = [id, parent, at - time, ROLES.indexOf(message.role), message.content.map(encodePart)]
    return hasKeys(marks, []) ? tuple : [...tuple, marks]
  })

const isKnownPart = Schema.is(Part)
const isMarks = Schema.is(MessageMarks)
const isList = (value: unknown): value is ReadonlyArray<Json> => Array.isArray(value)

const decodePart = (stored: Json): Part | undefined => {
  if (typeof stored === "string") return Object.freeze({ type: "text", text: stored })
  if (!isList(stored)) return isKnownPart(stored) ? freeze(stored) : undefined
  const [code, id, name, value] = stored
  if (typeof id !== "string" || typeof name !== "string" || value === undefined) return undefined
  if (code === "c") return Object.freeze({ type: "tool-call", id, name, params: freeze(value) })
  return code === "r" ? Object.freeze({ type: "tool-result", id, name, result: freeze(value) }) : undefined
}

const isRest = (marks: Json): marks is MessageMarks =>
  Predicate.isReadonlyObject(marks) &&
  !["id", "parentId", "at", "type", "message"].some((key) => key in marks) &&
  // Nearly every tool result has only this mark, and a Schema check would double the cost of reading it.
  ((hasKeys(marks, ["durationMs"]) && typeof marks.durationMs === "number") || isMarks(marks))

const decodeEntry = (stored: Json, time: number, before: Entry | undefined): Entry | undefined => {
  if (!isList(stored)) return isEntry(stored) ? freeze(stored) : undefined
  const [id, parent, since, roleIndex, parts, marks] = stored
  const parentId = parent === 0 ? before?.id : parent
  const role = typeof roleIndex === "number" ? ROLES[roleIndex] : undefined
  if (typeof id !== "string" || id === "" || typeof since !== "number" || role === undefined || !isList(parts))
    return undefined
  if (parentId !== null && typeof parentId !== "string") return undefined
  const content = parts.map(decodePart)
  if (!content.every(Predicate.isNotUndefined)) return undefined
  const message = Object.freeze({ role, content: Object.freeze(content) })
  const at = time + since
  const entry: Entry =
    parentId === null ? { id, at, type: "message", message } : { id, parentId, at, type: "message", message }
  if (marks === undefined) return Object.freeze(entry)
  return isRest(marks) ? Object.freeze({ ...entry, ...freeze(marks) }) : undefined
}

/** Reads a block's entries from parsed JSON. `undefined` means that one is malformed. */
export const decodeEntries = (stored: unknown, time: number): Array<Entry> | undefined => {
  if (!isList(stored)) return undefined
  const entries: Array<Entry> = []
  for (const item of stored) {
    const entry = decodeEntry(item, time, entries.at(-1))
    if (entry === undefined) return undefined
    entries.push(entry)
  }
  return entries
}
