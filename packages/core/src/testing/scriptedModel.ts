import * as AiError from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Model from "effect/ai/Model"
import type * as Prompt from "effect/ai/Prompt"
import type * as Response from "effect/ai/Response"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import type { Metadata } from "../data/Message.ts"
import type { Usage } from "../data/Usage.ts"

/** Text as one delta, as several, or as they come from an iterable that may wait between them. */
export type Deltas = string | ReadonlyArray<string> | AsyncIterable<string>

/** One reply. A string is short for `{ text }`. */
export interface ScriptedReply {
  readonly reasoning?: { readonly text: Deltas; readonly metadata?: Metadata }
  readonly text?: Deltas
  readonly calls?: ReadonlyArray<{
    readonly id?: string
    readonly name: string
    readonly params: unknown
    readonly metadata?: Metadata
  }>
  readonly usage?: Usage
  /** It is `tool-calls` or `stop` unless given. With `null`, the stream ends without saying. */
  readonly finishReason?: Response.FinishReason | null
  /** Fails after the rest: with trouble that is worth a `retry`, an `overflow`, a `refusal`, or the given reason. */
  readonly fail?: "retry" | "overflow" | "refusal" | AiError.AiErrorReason
  /** After the rest, sends nothing more until it is interrupted. */
  readonly hang?: boolean
}

/** What the model was asked. */
export interface ScriptedRequest {
  /** The whole prompt, as a provider would get it. */
  readonly messages: ReadonlyArray<Prompt.Message>
  /** The names of the tools on offer. */
  readonly tools: ReadonlyArray<string>
  /** How many requests came before. */
  readonly index: number
}

type Answer = string | ScriptedReply

/** Replies in order, or a function from each request to its reply. */
export type Script =
  | ReadonlyArray<Answer>
  | ((request: ScriptedRequest) => Answer | PromiseLike<Answer> | Effect.Effect<Answer>)

/** Options of a scripted model. */
export interface ScriptedOptions {
  readonly provider?: string
  readonly name?: string
  /** False keeps `requests` empty, for long runs. */
  readonly record?: boolean
}

/** A model for an agent's `model` option, or a layer to provide. */
export interface ScriptedModel extends Layer.Layer<LanguageModel.LanguageModel> {
  /** What it has been asked, in order. */
  readonly requests: ReadonlyArray<ScriptedRequest>
}

const failure = (fail: NonNullable<ScriptedReply["fail"]>): AiError.AiError => {
  const reason =
    typeof fail !== "string"
      ? fail
      : fail === "retry"
        ? new AiError.InternalProviderError({ description: "The scripted provider is overloaded." })
        : new AiError.InvalidRequestError({
            description: fail === "overflow" ? "prompt is too long" : "The scripted provider refuses.",
          })
  return AiError.make({ module: "ScriptedModel", method: "streamText", reason })
}

type Piece = Response.StreamPartEncoded | Stream.Stream<Response.StreamPartEncoded, AiError.AiError>

const streamed = (type: "text" | "reasoning", deltas: Deltas, metadata: Metadata = {}): Array<Piece> => {
  const id = type
  const partOf = (delta: string): Response.StreamPartEncoded => ({ type: `${type}-delta`, id, delta })
  const given = typeof deltas === "string" ? [deltas] : deltas
  const middle =
    Symbol.asyncIterator in given
      ? [Stream.map(Stream.orDie(Stream.fromAsyncIterable(given, (error) => error)), partOf)]
      : given.map(partOf)
  return [{ type: `${type}-start`, id }, ...middle, { type: `${type}-end`, id, metadata }]
}

const partsOf = (answer: Answer, index: number): Stream.Stream<Response.StreamPartEncoded, AiError.AiError> => {
  const reply: ScriptedReply = typeof answer === "string" ? { text: answer } : answer
  const {
    reasoning,
    text,
    calls = [],
    usage = {},
    finishReason = calls.length > 0 ? "tool-calls" : "stop",
    fail,
  } = reply
  const pieces: Array<Piece> = [
    ...(reasoning === undefined ? [] : streamed("reasoning", reasoning.text, reasoning.metadata)),
    ...(text === undefined ? [] : streamed("text", text)),
    ...calls.map((call, position): Piece => ({
      type: "tool-call",
      ...call,
      id: call.id ?? `call_${index}_${position}`,
    })),
  ]
  if (fail !== undefined) pieces.push(Stream.fail(failure(fail)))
  else if (reply.hang === true) pieces.push(Stream.never)
  else if (finishReason !== null) {
    const inputTokens = { total: usage.inputTokens, cacheRead: usage.cachedInputTokens }
    const outputTokens = { total: usage.outputTokens, reasoning: usage.reasoningTokens }
    pieces.push({ type: "finish", reason: finishReason, usage: { inputTokens, outputTokens } })
  }
  const isPart = (piece: Piece): piece is Response.StreamPartEncoded => "type" in piece
  if (pieces.every(isPart)) return Stream.fromArray(pieces)
  return Stream.flatMap(Stream.fromArray(pieces), (piece) => (isPart(piece) ? Stream.succeed(piece) : piece))
}

/** A model that follows a script, for tests that need no key and no network. A script that runs out fails the run. */
export const scriptedModel = (script: Script, options: ScriptedOptions = {}): ScriptedModel => {
  const { provider = "scripted", name = "scripted", record = true } = options
  const requests: Array<ScriptedRequest> = []
  let count = 0
  const answerTo = (request: ScriptedRequest): Effect.Effect<Answer> => {
    const answer = typeof script === "function" ? script(request) : script[request.index]
    if (answer === undefined) return Effect.die(new Error(`The script has no reply for request ${request.index + 1}.`))
    if (Effect.isEffect(answer)) return answer
    return typeof answer !== "string" && "then" in answer ? Effect.promise(() => answer) : Effect.succeed(answer)
  }
  const service = LanguageModel.make({
    generateText: () => Effect.die(new Error("A scripted model only streams.")),
    streamText: ({ prompt, tools }) => {
      const request = { messages: prompt.content, tools: tools.map((tool): string => tool.name), index: count++ }
      if (record) requests.push(request)
      return Stream.unwrap(Effect.map(answerTo(request), (answer) => partsOf(answer, request.index)))
    },
  })
  return Object.assign(Model.make(provider, name, Layer.effect(LanguageModel.LanguageModel, service)), { requests })
}
