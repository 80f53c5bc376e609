/** The JSON Schema of Valibot's common types, read from a schema's public fields. Valibot itself gives none. */
import type { JsonSchema } from "effect/JsonSchema"
import { choiceOf, objectOf, tupleOf, undescribed } from "./shapes.ts"

/** A schema or an action. Each kind has only some of these fields. */
export interface ValibotNode {
  readonly kind: string
  readonly type: string
  readonly pipe?: ReadonlyArray<ValibotNode>
  readonly entries: Readonly<Record<string, ValibotNode>>
  readonly wrapped: ValibotNode
  readonly item: ValibotNode
  readonly items: ReadonlyArray<ValibotNode>
  readonly key: ValibotNode
  readonly value: ValibotNode
  readonly rest: ValibotNode
  readonly options: ReadonlyArray<ValibotNode>
  readonly literal: unknown
  readonly default?: unknown
  readonly requirement?: unknown
  readonly description?: string
  readonly title?: string
}

const BOUNDS: Record<string, ReadonlyArray<string>> = {
  min_value: ["minimum"],
  max_value: ["maximum"],
  gt_value: ["exclusiveMinimum"],
  lt_value: ["exclusiveMaximum"],
  multiple_of: ["multipleOf"],
  min_length: ["minLength"],
  max_length: ["maxLength"],
  non_empty: ["minLength"],
  length: ["minLength", "maxLength"],
}

const FORMATS: Record<string, string> = {
  email: "email",
  url: "uri",
  uuid: "uuid",
  iso_date: "date",
  iso_timestamp: "date-time",
}

/** A check that JSON Schema cannot state adds nothing. It is still enforced, and the model is told when it fails. */
const checkOf = ({ type, requirement = 1 }: ValibotNode, base: JsonSchema): JsonSchema => {
  if (type === "integer" || type === "safe_integer") return { type: "integer" }
  if (type in FORMATS) return { format: FORMATS[type] }
  if (type === "regex" && requirement instanceof RegExp) {
    return requirement.ignoreCase ? {} : { pattern: requirement.source }
  }
  const names = typeof requirement === "number" ? (BOUNDS[type] ?? []) : []
  return Object.fromEntries(
    names.map((name) => [base.type === "array" ? name.replace("Length", "Items") : name, requirement]),
  )
}

const OPTIONAL = new Set(["optional", "exact_optional", "nullish"])

const typeOf = (node: ValibotNode): JsonSchema => {
  const fields = (rest?: JsonSchema | false): JsonSchema =>
    objectOf(node.entries, fromValibot, ({ type }) => OPTIONAL.has(type), rest)
  const fallback = node.default === undefined || typeof node.default === "function" ? {} : { default: node.default }
  switch (node.type) {
    case "string":
    case "number":
    case "boolean":
    case "null":
      return { type: node.type }
    case "any":
    case "unknown":
      return {}
    case "literal":
      return choiceOf([node.literal])
    case "picklist":
    case "enum":
      return choiceOf(node.options)
    case "object":
    case "loose_object":
      return fields()
    case "strict_object":
      return fields(false)
    case "object_with_rest":
      return fields(fromValibot(node.rest))
    case "record":
      return { type: "object", propertyNames: fromValibot(node.key), additionalProperties: fromValibot(node.value) }
    case "array":
      return { type: "array", items: fromValibot(node.item) }
    case "tuple":
    case "strict_tuple":
      return tupleOf(node.items.map(fromValibot))
    case "union":
    case "variant":
      return { anyOf: node.options.map(fromValibot) }
    case "optional":
    case "exact_optional":
      return { ...fromValibot(node.wrapped), ...fallback }
    case "nullable":
    case "nullish":
      return { anyOf: [fromValibot(node.wrapped), { type: "null" }], ...fallback }
    default:
      throw undescribed(`Valibot's ${node.type}`, "toStandardJsonSchema from @valibot/to-json-schema")
  }
}

const stepsOf = (node: ValibotNode): ReadonlyArray<ValibotNode> => node.pipe?.flatMap(stepsOf) ?? [node]

/** Describes what the schema takes in. Throws for a type that it does not know. */
export const fromValibot = (node: ValibotNode): JsonSchema => {
  const schema = typeOf(node)
  let transformed = false
  for (const step of stepsOf(node)) {
    // Checks after a transformation are about its output, not about what the model writes.
    transformed ||= step.kind === "transformation" && !/^(trim|readonly|brand)/.test(step.type)
    if (step.type === "description" || step.type === "title") schema[step.type] = step[step.type]
    else if (step.kind === "validation" && !transformed) Object.assign(schema, checkOf(step, schema))
  }
  return schema
}
