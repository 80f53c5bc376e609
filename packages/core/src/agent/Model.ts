/** The models that an agent takes. */
import * as LanguageModel from "effect/ai/LanguageModel"
import { ModelName, ProviderName } from "effect/ai/Model"
import type * as Prompt from "effect/ai/Prompt"
import type * as Response from "effect/ai/Response"
import type * as Tool from "effect/ai/Tool"
import type * as Toolkit from "effect/ai/Toolkit"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import { ModelError } from "../errors.ts"

/** A model, with the names that events and signed reasoning go by. */
export interface Model {
  readonly provider: string
  readonly name: string
  readonly service: LanguageModel.LanguageModel
}

/** A layer that gives Effect's `LanguageModel`, such as a provider package's `model(...)`, or that service itself. */
export type ModelSource = Layer.Layer<LanguageModel.LanguageModel, unknown> | LanguageModel.LanguageModel

const modelIn = (context: Context.Context<LanguageModel.LanguageModel>): Model => ({
  provider: Context.getOrUndefined(context, ProviderName) ?? "unknown",
  name: Context.getOrUndefined(context, ModelName) ?? "unknown",
  service: Context.get(context, LanguageModel.LanguageModel),
})

/** The model in context. */
export const currentModel: Effect.Effect<Model, never, LanguageModel.LanguageModel> = Effect.map(
  Effect.context<LanguageModel.LanguageModel>(),
  modelIn,
)

const misconfigured = (message: string, cause?: unknown): ModelError =>
  new ModelError({ reason: "Misconfigured", message, cause })

const isLayer = (source: ModelSource): source is Layer.Layer<LanguageModel.LanguageModel, unknown> =>
  Layer.isLayer(source)

/** Makes a model from any of its sources. */
export const modelOf = (source: ModelSource): Effect.Effect<Model, ModelError, Scope.Scope> => {
  if (isLayer(source)) {
    return Effect.mapBoth(Layer.build(source), {
      onSuccess: modelIn,
      onFailure: (cause) => misconfigured(`The model could not be set up: ${String(cause)}`, cause),
    })
  }
  return source?.[LanguageModel.TypeId] === undefined
    ? misconfigured("The agent's model must be an AI SDK language model, or a layer that gives Effect's LanguageModel.")
    : Effect.succeed(modelIn(Context.make(LanguageModel.LanguageModel, source)))
}

/** A tool whose types are of no concern here, and whose schemas need no services. */
export type Declaration = Tool.Tool<
  string,
  {
    parameters: Schema.Codec<unknown>
    success: Schema.Codec<unknown>
    failure: Schema.Codec<unknown>
    failureMode: Tool.FailureMode
  }
>

/** The tools that a model is told of. */
export type Declarations = Toolkit.WithHandler<Record<string, Declaration>>

/** Streams a reply. The loop runs the tools itself, since a call must be stored before it runs. */
export const streamOf = (
  model: Model,
  prompt: Prompt.Prompt,
  toolkit: Declarations,
): Stream.Stream<Response.AnyPart, unknown> =>
  model.service.streamText({ prompt, toolkit, disableToolCallResolution: true, toolCallValidation: "deferred" })
