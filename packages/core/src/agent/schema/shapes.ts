/** Pieces of JSON Schema, draft 7. */
import type { JsonSchema } from "effect/JsonSchema"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"

/** An object. `rest` is what its other keys may hold. */
export const objectOf = <Node>(
  fields: Readonly<Record<string, Node>>,
  describe: (node: Node) => JsonSchema,
  isOptional: (node: Node) => boolean,
  rest: JsonSchema | false | undefined,
): JsonSchema => ({
  type: "object",
  properties: Record.map(fields, (node) => describe(node)),
  required: Object.keys(Record.filter(fields, (node) => !isOptional(node))),
  ...(rest !== undefined && { additionalProperties: rest }),
})

/** One of some values. Gemini needs to be told their type. */
export const choiceOf = (values: ReadonlyArray<unknown>): JsonSchema => {
  const [type, ...others] = new Set(values.map((value) => (value === null ? "null" : typeof value)))
  return { ...(others.length === 0 && { type }), enum: values }
}

/** A list of fixed length. */
export const tupleOf = (items: ReadonlyArray<JsonSchema>): JsonSchema => ({
  type: "array",
  items,
  minItems: items.length,
  maxItems: items.length,
})

/** The error for a schema that cannot be described, with the wrapper that can do it. */
export const undescribed = (what: string, wrapper: string): Error =>
  new Error(`${what} gives no JSON Schema. Pass jsonSchema as well, or wrap the schema in ${wrapper}.`)

const within = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map(within)
  return Predicate.isReadonlyObject(value) ? closed(value) : value
}

/** Forbids the keys that an object does not list, as providers demand of a strict tool. */
export const closed = (schema: Readonly<JsonSchema>): JsonSchema => ({
  ...(schema.type === "object" && { additionalProperties: false }),
  ...Record.map(schema, (value, key) => {
    if (/^(items|anyOf|oneOf|allOf|additionalProperties)$/.test(key)) return within(value)
    const named = /^(properties|definitions|\$defs)$/.test(key) && Predicate.isReadonlyObject(value)
    return named ? Record.map(value, within) : value
  }),
})
