/** The difference between two JSON values, as JSON. */
import type { Json } from "@counterfoil/core/events"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"

const Path = Schema.Array(Schema.Union([Schema.String, Schema.Int]))

/** Each edit sets the value at a path or, with no value, removes the field there. */
export const Edits = Schema.Array(Schema.Struct({ path: Path, value: Schema.optionalKey(Schema.Json) }))
export type Edits = typeof Edits.Type

/** Whether a JSON value is an object. */
export const isObject = (value: Json | undefined): value is Schema.JsonObject => Predicate.isReadonlyObject(value)

/** Whether a JSON value is an array. */
export const isList = (value: Json | undefined): value is ReadonlyArray<Json> => Array.isArray(value)

const own = (object: Schema.JsonObject, key: string): Json | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined

/** The edits that turn one value into another. There are none if the two are equal as JSON. */
export const editsBetween = (from: Json | undefined, to: Json | undefined, path: typeof Path.Type = []): Edits => {
  if (from === to) return []
  if (isList(from) && isList(to) && from.length === to.length) {
    return to.flatMap((item, index) => editsBetween(from[index], item, [...path, index]))
  }
  if (isObject(from) && isObject(to)) {
    const keys = new Set([...Object.keys(from), ...Object.keys(to)])
    return [...keys].flatMap((key) => editsBetween(own(from, key), own(to, key), [...path, key]))
  }
  return [to === undefined ? { path } : { path, value: to }]
}

const childOf = (parent: unknown, key: string | number): unknown =>
  Predicate.isObjectKeyword(parent) && Object.hasOwn(parent, key) ? Reflect.get(parent, key) : undefined

/** Applies edits in place. They come from a store, so one whose path leads outside the value does nothing. */
export const applyEdits = (target: Schema.JsonObject, edits: Edits): void => {
  for (const { path, value } of edits) {
    const parent = path.slice(0, -1).reduce(childOf, target)
    const key = path.at(-1)
    if (key === undefined || !Predicate.isObjectKeyword(parent)) continue
    if (Array.isArray(parent) && !(typeof key === "number" && key in parent)) continue
    if (value === undefined) Reflect.deleteProperty(parent, key)
    else Reflect.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true })
  }
}
