/** Tools that are plain async functions, with arguments from any Standard Schema. */
import * as Tool from "effect/ai/Tool"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { StandardJSONSchemaV1, StandardSchemaV1 } from "effect/StandardSchema"
import type { Json } from "../data/Json.ts"
import { InvalidInput } from "../errors.ts"
import { amount } from "../Settings.ts"
import { calling } from "./callback.ts"
import type { AgentTool, CallInfo } from "./tools.ts"

/** What a tool is told of its call. */
export interface ToolContext extends CallInfo {
  /** Aborts when the run is cancelled or the tool's time is up. */
  readonly abortSignal: AbortSignal
}

/** A tool. Its result must be JSON; `undefined` is stored as `null`. If it throws, the model gets the message. */
export interface FunctionTool<Args = never> {
  readonly description?: string | undefined
  /** Checks the model's arguments, and tells the model what they are. */
  readonly inputSchema: StandardSchemaV1<unknown, Args>
  /** What the model is told instead, for a schema library that cannot give a JSON Schema. */
  readonly jsonSchema?: Record<string, unknown> | undefined
  execute(args: Args, context: ToolContext): unknown
  /** Makes every call, or the calls that the function picks, wait for `approve` or `deny`. */
  readonly needsApproval?: boolean | ApprovalCheck<Args> | undefined
  /** Running it twice does no harm, so a call that a crash left open is run again by `resume`. */
  readonly idempotent?: boolean | undefined
  /** In place of the agent's `toolTimeout`. */
  readonly timeout?: Duration.Input | undefined
}

/** Written as a method, so that a tool with typed arguments is also a `FunctionTool<unknown>`. */
type ApprovalCheck<Args> = { check(args: Args): boolean | PromiseLike<boolean> }["check"]

/** Defines a tool, so that `execute` gets its argument types from `inputSchema`. */
export const tool = <Args>(definition: FunctionTool<Args>): FunctionTool<Args> => definition

const hasJsonSchema = (schema: StandardSchemaV1): schema is StandardSchemaV1 & StandardJSONSchemaV1 =>
  "jsonSchema" in schema["~standard"]

const jsonSchemaOf = ({ inputSchema, jsonSchema }: FunctionTool<unknown>): Record<string, unknown> => {
  if (jsonSchema !== undefined) return jsonSchema
  if (hasJsonSchema(inputSchema)) return inputSchema["~standard"].jsonSchema.input({ target: "draft-07" })
  throw new Error("its inputSchema gives no JSON Schema. Pass jsonSchema as well.")
}

const problemOf = ({ message, path = [] }: StandardSchemaV1.Issue): string => {
  const field = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".")
  return field === "" ? message : `${field}: ${message}`
}

/** Makes a function tool ready for the loop. */
export const fromFunction = Effect.fnUntraced(function* (
  name: string,
  definition: FunctionTool<unknown>,
): Effect.fn.Return<AgentTool, InvalidInput> {
  const { description, inputSchema, needsApproval } = definition
  const parameters = yield* Effect.try({
    try: () => jsonSchemaOf(definition),
    catch: (error) =>
      new InvalidInput({ message: `The tool ${name} cannot be described to a model: ${String(error)}` }),
  })
  const parse = async (params: Json): Promise<StandardSchemaV1.Result<unknown>> =>
    inputSchema["~standard"].validate(structuredClone(params))
  const check: AgentTool["needsApproval"] = ({ part }) =>
    calling(async () => {
      const args = await parse(part.params)
      // A call with bad arguments will not run, so there is nothing to approve.
      return args.issues === undefined && (typeof needsApproval !== "function" || needsApproval(args.value))
    })
  return {
    declaration: Tool.dynamic(name, { description, parameters }),
    idempotent: definition.idempotent === true,
    timeout: definition.timeout === undefined ? undefined : yield* amount("timeout", definition.timeout, 0, 1),
    needsApproval: needsApproval === undefined || needsApproval === false ? undefined : check,
    run: ({ part }, info) =>
      calling(async (abortSignal) => {
        const args = await parse(part.params)
        if (args.issues === undefined) return { result: await definition.execute(args.value, { ...info, abortSignal }) }
        return {
          result: `The arguments for ${name} are not valid: ${args.issues.map(problemOf).join("; ")}`,
          failed: true,
        }
      }),
  }
})
