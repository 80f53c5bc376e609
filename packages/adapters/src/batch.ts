/** Lets calls that arrive together share a round trip and a sync. */
import type { StoreError } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"

/** How one call of a batch ended. */
export type Outcome<A> = Effect.Effect<A, StoreError>

/** A batch fits one message and does not hold a lock for long. A call past the bound goes alone, and may fail alone. */
const maxCalls = 1000
const maxCharacters = 2 ** 21

interface Call<Request, A> {
  readonly request: Request
  readonly resume: (outcome: Outcome<A>) => void
}

/**
 * Gathers the calls made in one turn of the event loop, and sends them when that turn ends.
 *
 * No call waits for a timer or for an earlier batch, so a lone caller loses nothing and a stuck batch holds up nobody.
 * No call joins a batch that has been sent, so a read sees every write that returned before it was asked for.
 *
 * `send` gives a function from a request and its place in the batch to its outcome. If it throws, every call fails.
 */
export const batched = <Request, A>(
  send: (
    requests: ReadonlyArray<Request>,
  ) => ((request: Request, index: number) => Outcome<A>) | Promise<(request: Request, index: number) => Outcome<A>>,
  toError: (cause: unknown) => StoreError,
): ((request: Request, characters?: number) => Outcome<A>) => {
  let gathering: { readonly calls: Set<Call<Request, A>>; characters: number } | undefined

  const flush = async (calls: ReadonlyArray<Call<Request, A>>): Promise<void> => {
    if (calls.length === 0) return
    try {
      const outcome = await send(calls.map((call) => call.request))
      calls.forEach((call, index) => call.resume(outcome(call.request, index)))
    } catch (cause) {
      const failure = Effect.fail(toError(cause))
      for (const call of calls) call.resume(failure)
    }
  }

  const begin = (): NonNullable<typeof gathering> => {
    const batch = { calls: new Set<Call<Request, A>>(), characters: 0 }
    setImmediate(() => {
      if (gathering === batch) gathering = undefined
      void flush([...batch.calls])
    })
    return batch
  }

  return (request, characters = 0) =>
    Effect.callback<A, StoreError>((resume) => {
      if (
        gathering === undefined ||
        gathering.calls.size >= maxCalls ||
        gathering.characters + characters > maxCharacters
      ) {
        gathering = begin()
      }
      const batch = gathering
      const call = { request, resume }
      batch.calls.add(call)
      batch.characters += characters
      return Effect.sync(() => void batch.calls.delete(call))
    })
}
