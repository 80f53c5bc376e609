/** The JSON Schema of Zod 3's common types. Only Zod 4 gives one itself. */
import type { JsonSchema } from "effect/JsonSchema"
import { choiceOf, objectOf, tupleOf, undescribed } from "./shapes.ts"

interface Check {
  readonly kind: string
  readonly value?: number
  readonly inclusive?: boolean
  readonly regex?: RegExp
}

/** A schema. Each kind has only some of these fields. */
export interface Zod3Node {
  readonly _def: {
    readonly typeName: string
    readonly description?: string
    readonly checks: ReadonlyArray<Check>
    readonly innerType: Zod3Node
    readonly schema: Zod3Node
    readonly in: Zod3Node
    readonly type: Zod3Node
    readonly valueType: Zod3Node
    readonly catchall: Zod3Node
    readonly unknownKeys: string
    readonly items: ReadonlyArray<Zod3Node>
    readonly options: ReadonlyArray<Zod3Node>
    readonly value: unknown
    readonly values: Readonly<Record<string, string | number>>
    readonly minLength: Check | null
    readonly maxLength: Check | null
    readonly exactLength: Check | null
    shape(): Readonly<Record<string, Zod3Node>>
  }
  isOptional(): boolean
}

const FORMATS: Record<string, string> = {
  email: "email",
  url: "uri",
  uuid: "uuid",
  date: "date",
  datetime: "date-time",
}

const stringCheck = ({ kind, value, regex }: Check): JsonSchema => {
  if (kind === "min" || kind === "max") return { [`${kind}Length`]: value }
  if (kind === "length") return { minLength: value, maxLength: value }
  if (regex !== undefined) return regex.ignoreCase ? {} : { pattern: regex.source }
  return kind in FORMATS ? { format: FORMATS[kind] } : {}
}

const numberCheck = ({ kind, value, inclusive }: Check): JsonSchema => {
  if (kind === "min") return { [inclusive === true ? "minimum" : "exclusiveMinimum"]: value }
  if (kind === "max") return { [inclusive === true ? "maximum" : "exclusiveMaximum"]: value }
  if (kind === "multipleOf") return { multipleOf: value }
  return kind === "int" ? { type: "integer" } : {}
}

const typeOf = ({ _def: def }: Zod3Node): JsonSchema => {
  switch (def.typeName) {
    case "ZodString":
      return Object.assign({ type: "string" }, ...def.checks.map(stringCheck))
    case "ZodNumber":
      return Object.assign({ type: "number" }, ...def.checks.map(numberCheck))
    case "ZodBoolean":
      return { type: "boolean" }
    case "ZodNull":
      return { type: "null" }
    case "ZodAny":
    case "ZodUnknown":
      return {}
    case "ZodLiteral":
      return choiceOf([def.value])
    case "ZodEnum":
      return choiceOf(Object.values(def.values))
    case "ZodNativeEnum":
      // A numeric enum also maps each number back to its name.
      return choiceOf(Object.values(def.values).filter((value) => typeof def.values[value] !== "number"))
    case "ZodObject": {
      const closed = def.unknownKeys === "strict" ? false : undefined
      const rest = def.catchall._def.typeName === "ZodNever" ? closed : fromZod3(def.catchall)
      return objectOf(def.shape(), fromZod3, isOptional, rest)
    }
    case "ZodRecord":
      return { type: "object", additionalProperties: fromZod3(def.valueType) }
    case "ZodArray": {
      const [min, max] = [def.exactLength ?? def.minLength, def.exactLength ?? def.maxLength]
      const bounds = { ...(min && { minItems: min.value }), ...(max && { maxItems: max.value }) }
      return { type: "array", items: fromZod3(def.type), ...bounds }
    }
    case "ZodTuple":
      return tupleOf(def.items.map(fromZod3))
    case "ZodUnion":
    case "ZodDiscriminatedUnion":
      return { anyOf: def.options.map(fromZod3) }
    case "ZodNullable":
      return { anyOf: [fromZod3(def.innerType), { type: "null" }] }
    // A default may come from a function, and a tool's description must be the same in every process.
    case "ZodDefault":
    case "ZodOptional":
    case "ZodReadonly":
    case "ZodCatch":
      return fromZod3(def.innerType)
    case "ZodEffects":
      return fromZod3(def.schema)
    case "ZodPipeline":
      return fromZod3(def.in)
    case "ZodBranded":
      return fromZod3(def.type)
    default:
      throw undescribed(`Zod 3's ${def.typeName}`, "zodSchema from ai")
  }
}

/** Zod's own answer runs the schema, and throws if that has an async check. */
const isOptional = (node: Zod3Node): boolean => {
  try {
    return node.isOptional()
  } catch {
    return false
  }
}

/** Describes what the schema takes in. Throws for a type that it does not know. */
export const fromZod3 = (node: Zod3Node): JsonSchema => {
  const { description } = node._def
  return { ...typeOf(node), ...(description !== undefined && { description }) }
}
