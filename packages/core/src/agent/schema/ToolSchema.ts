/** The schemas that a tool takes: how each checks a value, describes itself and encodes a result. */
import type { JsonSchema } from "effect/JsonSchema"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "effect/StandardSchema"
import { undescribed } from "./shapes.ts"
import { fromValibot, type ValibotNode } from "./valibot.ts"
import { fromZod3, type Zod3Node } from "./zod3.ts"

type Verdict<A> = { readonly success: true; readonly value: A } | { readonly success: false; readonly error: Error }

/** What the AI SDK's `jsonSchema()` and `zodSchema()` give. */
interface SdkSchema<A> {
  readonly _type: A
  readonly jsonSchema: object | PromiseLike<object>
  readonly validate?: ((value: unknown) => Verdict<A> | PromiseLike<Verdict<A>>) | undefined
}

/** A Standard Schema, such as Zod's or Valibot's; one of Effect's; or a schema of the AI SDK, which may be lazy. */
export type ToolSchema<A = unknown> =
  | StandardSchemaV1<unknown, A>
  | Schema.Codec<A, unknown>
  | SdkSchema<A>
  | (() => SdkSchema<A>)

/** A checked value, or what is wrong with it. */
export type Checked = { readonly value: unknown; readonly problem?: undefined } | { readonly problem: string }

/** Whether the value is a schema of a kind that is known here. */
export const isToolSchema = (value: unknown): value is ToolSchema =>
  Predicate.hasProperty(value, "~standard") || Predicate.hasProperty(value, "jsonSchema") || typeof value === "function"

const isCodec = (schema: ToolSchema): schema is Schema.Codec<unknown, unknown> => Schema.isSchema(schema)

// Effect's schemas and ArkType's are functions too.
const resolved = (schema: ToolSchema): StandardSchemaV1 | SdkSchema<unknown> => {
  if (isCodec(schema)) return Schema.toStandardSchemaV1(Schema.toStandardJSONSchemaV1(Schema.toCodecJson(schema)))
  return "~standard" in schema || typeof schema !== "function" ? schema : schema()
}

const hasJsonSchema = (schema: StandardSchemaV1): schema is StandardSchemaV1 & StandardJSONSchemaV1 =>
  "jsonSchema" in schema["~standard"]

const isValibot = (schema: StandardSchemaV1): schema is StandardSchemaV1 & ValibotNode =>
  schema["~standard"].vendor === "valibot"

const isZod3 = (schema: StandardSchemaV1): schema is StandardSchemaV1 & Zod3Node =>
  schema["~standard"].vendor === "zod" && !("_zod" in schema)

/** What the model is told. It rejects if the schema cannot say. */
export const describe = async (given: ToolSchema): Promise<JsonSchema> => {
  const schema = resolved(given)
  if (!("~standard" in schema)) return { ...(await schema.jsonSchema) }
  const { vendor } = schema["~standard"]
  if (hasJsonSchema(schema)) return schema["~standard"].jsonSchema.input({ target: "draft-07" })
  if (isValibot(schema)) return fromValibot(schema)
  if (isZod3(schema)) return fromZod3(schema)
  throw undescribed(
    `This ${vendor} schema`,
    vendor === "zod" ? "zodSchema from ai" : "its library's toStandardJsonSchema",
  )
}

const problemOf = ({ message, path = [] }: StandardSchemaV1.Issue): string => {
  const field = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".")
  return field === "" ? message : `${field}: ${message}`
}

const check = async (given: ToolSchema, value: unknown, unchecked: Checked): Promise<Checked> => {
  const schema = resolved(given)
  if ("~standard" in schema) {
    const result = await schema["~standard"].validate(value)
    return result.issues === undefined ? { value: result.value } : { problem: result.issues.map(problemOf).join("; ") }
  }
  if (schema.validate === undefined) return unchecked
  const result = await schema.validate(value)
  return result.success ? { value: result.value } : { problem: result.error.message }
}

/** Checks a call's arguments. A bare JSON Schema checks nothing, but broken JSON must still not reach the tool. */
export const checkArguments = (schema: ToolSchema, value: unknown): Promise<Checked> =>
  check(schema, value, Predicate.isObject(value) ? { value } : { problem: "they are not a JSON object" })

const encodes = (schema: object): schema is { encodeAsync(value: unknown): Promise<unknown> } => "encodeAsync" in schema

/** The result as it is stored. Effect's schemas and Zod 4's encode it; any other checks it, and may transform it. */
export const encodeResult = async (schema: ToolSchema, value: unknown): Promise<Checked> => {
  try {
    if (isCodec(schema)) return { value: Schema.encodeUnknownSync(Schema.toCodecJson(schema))(value) }
    return encodes(schema) ? { value: await schema.encodeAsync(value) } : await check(schema, value, { value })
  } catch (error) {
    return { problem: String(error) }
  }
}
