/** One request. It is the only way from a route to a session, so no route can get there without `authorize`. */
import type { Input, NewMessage } from "@counterfoil/core/events"
import type { Session } from "@counterfoil/core/promise"
import { readJson } from "./body.ts"
import { type Sent, userMessage } from "./message.ts"
import type { Action, HandlerOptions } from "./options.ts"
import { badRequest, Refusal, refusalFor, refusalOf } from "./Refusal.ts"

const MAX_BODY_BYTES = 32 * 2 ** 20
const KEEP_ALIVE_MS = 15_000

/** Carries the application's own answer to a request that it did not authorize. */
export class Answered extends Error {
  readonly response: Response

  constructor(response: Response) {
    super("authorize answered the request.")
    this.response = response
  }
}

/** A session that the request has been allowed to use. */
export interface Grant {
  /** `undefined` if it does not exist. */
  readonly find: () => Promise<Session | undefined>
  /** Refuses with a 404 if it does not exist. */
  readonly get: () => Promise<Session>
  /** Creates it if it does not exist. */
  readonly open: () => Promise<Session>
  /** The input that the application makes of a client's message. */
  readonly input: (message: NewMessage) => Promise<Input>
}

/** A request, with the handler's options. */
export class Exchange {
  readonly request: Request
  readonly query: URLSearchParams
  readonly keepAlive: number
  readonly #options: HandlerOptions
  readonly #left = new AbortController()

  constructor(request: Request, url: URL, options: HandlerOptions) {
    this.request = request
    this.query = url.searchParams
    this.keepAlive = options.keepAlive ?? KEEP_ALIVE_MS
    this.#options = options
    if (request.signal.aborted) this.leave()
    request.signal.addEventListener("abort", () => this.leave(), { once: true })
  }

  /** Aborts when the client has gone. It ends reads, and is never given to a run. */
  get signal(): AbortSignal {
    return this.#left.signal
  }

  leave(): void {
    this.#left.abort()
  }

  json(): Promise<unknown> {
    return readJson(this.request, this.#options.maxBodyBytes ?? MAX_BODY_BYTES)
  }

  message(sent: Sent): NewMessage {
    return userMessage(sent, (url) => this.#options.allowFileUrl?.(url, this.request) === true)
  }

  /** Asks `authorize` about each action, and throws unless it says yes to all. */
  async grant(id: string, action: Action, ...more: ReadonlyArray<Action>): Promise<Grant> {
    const { authorize, client, prepare } = this.#options
    for (const asked of new Set([action, ...more])) {
      const verdict = await authorize(this.request, id, asked)
      if (verdict instanceof Response) throw new Answered(verdict)
      if (verdict !== true) throw new Refusal(403, "Forbidden", "You may not do that to this session.")
    }
    const find = (): Promise<Session | undefined> =>
      client.get(id).catch((error: unknown) => {
        if (refusalOf(error).kind !== "InvalidInput") throw error
        throw badRequest("A session id must be 1 to 512 bytes of Unicode, without control characters.")
      })
    return {
      find,
      get: async () => (await find()) ?? Promise.reject(refusalFor("SessionNotFound")),
      // `open` publishes `SessionInit`, which a session should not do again with every message.
      open: async () => (await find()) ?? client.open(id),
      input: async (message) => (prepare === undefined ? message : prepare(message, this.request, id)),
    }
  }

  /** Tells the host of work that outlives the response. */
  keep(done: Promise<void>): void {
    try {
      this.#options.waitUntil?.(done, this.request)
    } catch (error) {
      this.refuse(error)
    }
  }

  /** What to tell the client of an error. One that is the server's own goes to the application in full. */
  refuse(error: unknown): Refusal {
    const refusal = refusalOf(error)
    if (refusal === error || refusal.status < 500 || error === this.signal.reason) return refusal
    try {
      const { onError } = this.#options
      if (onError === undefined) console.error(error)
      else onError(error, this.request)
    } catch (failure) {
      console.error(error, failure)
    }
    return refusal
  }
}
