/** An endpoint's stream as the client needs it. Left alone, it drops chunks in silence, and takes any end for a whole answer. */
import type { ChatCompletionChunk, CreateResponse200Sse } from "@effect/ai-openai-compat/OpenAiClient"
import * as AiError from "effect/ai/AiError"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"

type Events = Stream.Stream<CreateResponse200Sse, AiError.AiError>

const maybe = <S extends Schema.Top>(schema: S): Schema.optionalKey<Schema.NullOr<S>> =>
  Schema.optionalKey(Schema.NullOr(schema))
const text = maybe(Schema.String)

const Call = Schema.Struct({
  id: text,
  index: Schema.optionalKey(Schema.Int),
  function: Schema.optionalKey(Schema.Struct({ name: text, arguments: text })),
})
const Delta = Schema.Struct({
  content: text,
  reasoning: text,
  reasoning_content: text,
  tool_calls: maybe(Schema.Array(Call)),
})

/** What an answer needs of a chunk. The client also wants `id`, `model`, `created` and `index`, which some servers leave out. */
const isBare = Schema.is(
  Schema.Struct({ choices: Schema.Array(Schema.Struct({ delta: Schema.optionalKey(Delta), finish_reason: text })) }),
)
const hasUsage = Schema.is(
  Schema.Struct({
    usage: Schema.Struct({ prompt_tokens: Schema.Int, completion_tokens: Schema.Int, total_tokens: Schema.Int }),
  }),
)

const filledIn = (data: unknown): ChatCompletionChunk | undefined => {
  const usage = hasUsage(data) ? data.usage : null
  if (!isBare(data)) return undefined
  const choices = data.choices.map((choice, index) => ({ ...choice, index }))
  return { ...data, id: "chunk", model: "", created: 0, choices, usage }
}

const failure = (reason: AiError.AiErrorReason): AiError.AiError =>
  AiError.make({ module: "chat", method: "stream", reason })

/** Fills in bare chunks, and fails a stream that is unreadable or cut short, so that the agent asks again. */
export const whole = (events: Events): Events =>
  Stream.suspend(() => {
    let state: "silent" | "speaking" | "finished" | "done" = "silent"
    const mend = (event: CreateResponse200Sse): Effect.Effect<CreateResponse200Sse, AiError.AiError> => {
      if (event === "[DONE]") return Effect.succeed(((state = "done"), event))
      if (!("choices" in event) && !Predicate.hasProperty(event.data, "choices")) return Effect.succeed(event)
      const chunk = "choices" in event ? event : filledIn(event.data)
      if (chunk === undefined) {
        const description = "The endpoint sent a chunk that is not in chat-completions form."
        return failure(new AiError.InvalidOutputError({ description }))
      }
      for (const { delta, finish_reason } of chunk.choices) {
        if (state !== "finished") state = finish_reason ? "finished" : "speaking"
        // Mistral repeats a call's name as "" in later chunks, and the client would take that for its new name.
        for (const call of delta?.tool_calls ?? []) {
          if (call.function?.name === "") Reflect.deleteProperty(call.function, "name")
        }
      }
      return Effect.succeed(chunk)
    }
    const ending = (): Events => {
      if (state === "done") return Stream.empty
      // The client gives the calls and the usage only when it sees this.
      if (state === "finished") return Stream.succeed("[DONE]")
      const description =
        state === "speaking"
          ? "The answer was cut short."
          : "The endpoint sent no chat-completions stream. Check OPENAI_BASE_URL, which usually ends in /v1."
      return Stream.fail(failure(new AiError.InvalidOutputError({ description })))
    }
    return Stream.concat(Stream.mapEffect(events, mend), Stream.suspend(ending))
  })
