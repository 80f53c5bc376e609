/** An AI SDK language model as Effect's `LanguageModel`. */
import * as LanguageModel from "effect/ai/LanguageModel"
import type * as Response from "effect/ai/Response"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Stream from "effect/Stream"
import { cutOff, failureOf } from "./failure.ts"
import { definitionOf, promptFor } from "./request.ts"
import { partsOf } from "./response.ts"
import type { CallableModel, ModelSettings, StreamPart } from "./spec.ts"

/** Whether the value is a language model of a version that the bridge speaks. */
export const isAiSdkModel = (value: unknown): value is CallableModel =>
  Predicate.isReadonlyObject(value) &&
  (value.specificationVersion === "v4" || value.specificationVersion === "v3") &&
  typeof value.doStream === "function"

const SETTINGS: Record<keyof ModelSettings, (value: unknown) => boolean> = {
  maxOutputTokens: (value) => Number.isInteger(value) && Number(value) > 0,
  temperature: Number.isFinite,
  topP: Number.isFinite,
  topK: Number.isFinite,
  presencePenalty: Number.isFinite,
  frequencyPenalty: Number.isFinite,
  stopSequences: Array.isArray,
  seed: Number.isInteger,
  reasoning: Predicate.isString,
  headers: Predicate.isObject,
  providerOptions: Predicate.isObject,
}

/** What is wrong with the settings, if anything. */
export const problemWith = (settings: ModelSettings, model: CallableModel): string | undefined => {
  const checks = new Map(Object.entries(SETTINGS))
  if (model.specificationVersion === "v3") checks.delete("reasoning")
  for (const [name, value] of Object.entries(settings)) {
    if (value === undefined || checks.get(name)?.(value) === true) continue
    return checks.has(name)
      ? `modelSettings.${name} is not valid.`
      : `modelSettings.${name} is not a setting of this model. It has: ${[...checks.keys()].join(", ")}.`
  }
  return undefined
}

/**
 * Left to itself, OpenAI's Responses provider names earlier replies by id, and the session breaks once OpenAI no longer
 * has them. With `store: false` it sends them whole, and asks for reasoning in a form that can be stored.
 */
const selfContained = (model: CallableModel, settings: ModelSettings): ModelSettings => {
  if (!model.provider.endsWith(".responses")) return settings
  const { providerOptions = {} } = settings
  const name = "azure" in providerOptions ? "azure" : "openai"
  return { ...settings, providerOptions: { ...providerOptions, [name]: { store: false, ...providerOptions[name] } } }
}

const NO_APPROVALS = "The provider asked to approve a tool that it runs itself, which is not supported."

/** Makes the service. Closing one of its streams aborts the HTTP request. */
export const bridge = (model: CallableModel, given: ModelSettings): Effect.Effect<LanguageModel.LanguageModel> => {
  const settings = selfContained(model, given)
  const warned = new Set<string>()
  // Other kinds of warning quote the prompt.
  const warn = ({ warnings }: Extract<StreamPart, { type: "stream-start" }>): Effect.Effect<void> =>
    Effect.forEach(
      warnings,
      ({ type, feature = "" }) => {
        if (type !== "unsupported" || warned.has(feature)) return Effect.void
        warned.add(feature)
        return Effect.logWarning(`${model.modelId} does not support ${feature}, and its provider left it out.`)
      },
      { discard: true },
    )

  const open = Effect.fnUntraced(function* ({ prompt, tools }: LanguageModel.ProviderOptions) {
    const clock = yield* Clock.Clock
    const abortSignal = yield* Effect.abortSignal
    const declared = new Set(tools.map(({ name }): string => name))
    const failed = (error: unknown): Response.StreamPartEncoded => ({
      type: "error",
      error: failureOf(error, prompt, clock.currentTimeMillisUnsafe()),
    })
    let finished = false
    const convert = (part: StreamPart): Array<Response.StreamPartEncoded> => {
      if (part.type === "error") return [failed(part.error)]
      if (part.type === "tool-approval-request") return [failed(new Error(NO_APPROVALS))]
      if (part.type === "finish") finished = part.finishReason.unified !== "interrupted"
      return partsOf(part, declared)
    }
    const response = Effect.tryPromise({
      try: async () =>
        model.doStream({
          ...settings,
          prompt: promptFor(model, prompt),
          ...(tools.length > 0 && { tools: tools.map(definitionOf), toolChoice: { type: "auto" } }),
          abortSignal,
        }),
      catch: (error) => error,
    })
    return Stream.fromEffect(response).pipe(
      Stream.flatMap(({ stream }) =>
        // The signal closes the stream: a cancel would wait for the provider's other readers of it.
        Stream.fromReadableStream({ evaluate: () => stream, onError: (error) => error, releaseLockOnEnd: true }),
      ),
      Stream.tap((part) => (part.type === "stream-start" ? warn(part) : Effect.void)),
      Stream.map(convert),
      Stream.flattenIterable,
      Stream.concat(
        Stream.suspend(() => Stream.fromArray(finished ? [] : [{ type: "error" as const, error: cutOff() }])),
      ),
      Stream.catch((error) => Stream.succeed(failed(error))),
    )
  })

  return LanguageModel.make({
    generateText: () => Effect.die(new Error("The loop only streams.")),
    streamText: (options) => Stream.unwrap(open(options)),
  })
}
