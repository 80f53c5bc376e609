/** From a request to its route. */
import { agUi } from "./chat/agUi.ts"
import { uiMessages, uiResume, uiSend } from "./chat/ui.ts"
import { Answered, Exchange } from "./Exchange.ts"
import type { Handler, HandlerOptions } from "./options.ts"
import { badRequest, Refusal } from "./Refusal.ts"
import { json } from "./responses.ts"
import { type Route, sessionRoutes } from "./sessions.ts"

const routes = new Map<string, readonly [method: string, route: Route]>([
  ...Object.entries(sessionRoutes).flatMap(([method, named]) =>
    Object.entries(named).map(([name, route]) => [`sessions/*/${name}`, [method, route]] as const),
  ),
  ["chat/*/stream", ["GET", uiResume]],
  ["chat/*/messages", ["GET", uiMessages]],
  ["chat", ["POST", uiSend]],
  ["ag-ui", ["POST", agUi]],
])

const decoded = (segment: string): string => {
  try {
    return decodeURIComponent(segment)
  } catch {
    throw badRequest("The session id in the path is not percent-encoded UTF-8.")
  }
}

const refused = ({ status, kind, message }: Refusal, headers?: Record<string, string>): Response =>
  json({ error: { kind, message } }, status, headers)

/** A route is known by the end of its path, so the handler need not be told where it is mounted. */
const route = async (exchange: Exchange, path: string): Promise<Response> => {
  const [name = "", id = "", group] = path.replace(/\/$/, "").split("/").reverse()
  const ofSession = routes.get(`${group}/*/${name}`)
  const [method, answer] = ofSession ?? routes.get(name) ?? []
  if (method === undefined || answer === undefined) {
    throw new Refusal(
      404,
      "NotFound",
      `There is no such route. A path ends in one of: ${[...routes.keys()].join(", ")}.`,
    )
  }
  if (exchange.request.method === method) return answer(exchange, ofSession === undefined ? "" : decoded(id))
  return refused(new Refusal(405, "MethodNotAllowed", `Use ${method}.`), { allow: method })
}

/** The longest wait that timers take. */
const MAX_DELAY = 2 ** 31 - 1

const check = ({ client, authorize, maxBodyBytes = 1, keepAlive = 1 }: HandlerOptions): void => {
  if (typeof authorize !== "function") {
    throw new TypeError("A handler needs authorize(request, sessionId, action), or anyone could use any session.")
  }
  if (typeof client?.get !== "function")
    throw new TypeError("A handler needs a client. Give it what connect resolves to.")
  if (!(maxBodyBytes >= 1)) throw new TypeError("maxBodyBytes must be a number of 1 or more.")
  if (!(keepAlive >= 1 && keepAlive <= MAX_DELAY))
    throw new TypeError(`keepAlive must be 1 to ${MAX_DELAY} milliseconds.`)
}

/** Makes the handler for a client. It holds nothing, so making one for each request costs next to nothing. */
export const createHandler = (options: HandlerOptions): Handler => {
  check(options)
  return (request) => {
    const url = new URL(request.url)
    const exchange = new Exchange(request, url, options)
    return route(exchange, url.pathname).catch((error: unknown) =>
      error instanceof Answered ? error.response : refused(exchange.refuse(error)),
    )
  }
}
