/** Compares what a library hands back with what it was given. */
import type { SeenMessage } from "../contract.ts"

type History = ReadonlyArray<SeenMessage>

/** The text that a message carries. */
export function contentOf(message: SeenMessage): string {
  if (message.role === "call") return JSON.stringify(message.args)
  if (message.role !== "result") return message.text
  return typeof message.value === "string" ? message.value : JSON.stringify(message.value)
}

const callIdOf = (message: SeenMessage): string | undefined =>
  message.role === "call" || message.role === "result" ? message.callId : undefined

const same = (a: SeenMessage, b: SeenMessage | undefined): boolean =>
  a.role === b?.role && callIdOf(a) === callIdOf(b) && contentOf(a) === contentOf(b)

/** Whether a history holds this message, content included. */
export const holds = (history: History, message: SeenMessage): boolean => history.some((other) => same(message, other))

/** Whether two histories agree in order, roles, call ids and content. */
export const equal = (a: History, b: History): boolean =>
  a.length === b.length && a.every((message, i) => same(message, b[i]))

/** Throws unless `actual` is the whole of `expected`. */
export function assertHistory(actual: History, expected: History, what: string): void {
  if (equal(actual, expected)) return
  throw new Error(`${what}: ${actual.length} messages differ from the ${expected.length} expected`)
}

/** Whether each tool call is followed by its result, as providers demand. */
export const callsAreAnswered = (history: History): boolean =>
  history.every((message, i) => {
    const next = history[i + 1]
    return message.role !== "call" || (next?.role === "result" && next.callId === message.callId)
  })

/** One letter a message: U(ser), C(all), R(esult), A(nswer). */
export const shape = (history: History): string =>
  history.map(({ role }) => role.charAt(0).toUpperCase()).join("") || "nothing"
