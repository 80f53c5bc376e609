/** The agent on the OpenAI-compatible endpoint that the environment names. */
import { Agent, type InvalidInput, type ModelError } from "@counterfoil/core"
import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as OpenAiLanguageModel from "@effect/ai-openai-compat/OpenAiLanguageModel"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import type { Args } from "../Command.ts"
import { UsageError } from "../Failure.ts"
import { whole } from "./chunks.ts"

const clientOf = (options: OpenAiClient.Options): Layer.Layer<OpenAiClient.OpenAiClient> =>
  Layer.effect(
    OpenAiClient.OpenAiClient,
    Effect.map(OpenAiClient.make(options), (client): OpenAiClient.Service => ({
      ...client,
      createResponseStream: (request) =>
        Effect.map(client.createResponseStream(request), ([response, events]) => [response, whole(events)]),
    })),
  ).pipe(Layer.provide(FetchHttpClient.layer))

/** Makes the agent. With neither an endpoint nor a key it fails, so nothing is sent where the user did not mean it to go. */
export const agentFor = Effect.fnUntraced(function* (
  args: Args,
  env: NodeJS.ProcessEnv,
): Effect.fn.Return<Agent.Agent, UsageError | InvalidInput | ModelError, Scope.Scope> {
  const [url, key, name] = [
    env["OPENAI_BASE_URL"],
    env["OPENAI_API_KEY"],
    args.text("model") ?? env["OPENAI_MODEL"],
  ].map((value) => value?.trim() || undefined)
  if (url === undefined && key === undefined) {
    const message =
      "Set OPENAI_BASE_URL to an endpoint, such as http://localhost:11434/v1, or OPENAI_API_KEY for OpenAI."
    return yield* new UsageError({ message })
  }
  if (url !== undefined && !/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    return yield* new UsageError({ message: "OPENAI_BASE_URL must be a URL that starts with http:// or https://." })
  }
  if (name === undefined) return yield* new UsageError({ message: "Name the model with --model or OPENAI_MODEL." })
  const client = clientOf({ apiUrl: url, apiKey: key === undefined ? undefined : Redacted.make(key) })
  return yield* Agent.make({
    model: Layer.provide(OpenAiLanguageModel.model(name), client),
    system: args.text("system"),
    // Someone is waiting, and the usual cause is an endpoint that was never started. A Retry-After is still obeyed.
    modelRetryDelay: "250 millis",
  })
})
