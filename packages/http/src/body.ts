/** Reading and checking what a client sends. */
import * as Schema from "effect/Schema"
import { badRequest, Refusal } from "./Refusal.ts"

/** A parsed `{}` takes twenty times its bytes, so a limit on bytes alone would let one request fill the heap. */
const MAX_VALUES = 2_000_000

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, OPEN_OBJECT] = new TextEncoder().encode('"\\,[{')

/** Takes JSON in pieces, and gives an upper bound on the values inside it so far. */
const valueCounter = (): ((chunk: Uint8Array) => number) => {
  let [values, inString, escaped] = [0, false, false]
  return (chunk) => {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at]
      if (escaped) escaped = false
      else if (byte === QUOTE) inString = !inString
      else if (inString) escaped = byte === BACKSLASH
      else if (byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) values += 1
    }
    return values
  }
}

const tooLarge = (limit: string): Refusal => new Refusal(413, "BodyTooLarge", `The body holds more than ${limit}.`)

/** Reads a JSON body, and stops as soon as it has outgrown a limit. An empty one is `{}`. */
export const readJson = async (request: Request, maxBytes: number): Promise<unknown> => {
  // No form can send this type, and a script on another site can only after a preflight.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    throw new Refusal(415, "UnsupportedMediaType", "Send the header Content-Type: application/json.")
  }
  if (request.bodyUsed) throw new Error("The request's body was read before the handler got it. Read a clone instead.")
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge(`${maxBytes} bytes`)

  const decoder = new TextDecoder("utf-8", { fatal: true })
  const count = valueCounter()
  let text = ""
  let bytes = 0
  try {
    // Cancelling would make some servers drop the connection before the 413 has gone out.
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      if ((bytes += chunk.length) > maxBytes) throw tooLarge(`${maxBytes} bytes`)
      if (count(chunk) > MAX_VALUES) throw tooLarge(`${MAX_VALUES} JSON values`)
      text += decoder.decode(chunk, { stream: true })
    }
    return bytes === 0 ? {} : JSON.parse(text + decoder.decode())
  } catch (error) {
    throw error instanceof Refusal ? error : badRequest("The body is not JSON in UTF-8.")
  }
}

const MAX_PROBLEM_LENGTH = 300

/** Makes a check that throws a 400. A strict one refuses unknown fields, and a loose one leaves them behind. */
export const parser = <S extends Schema.Codec<unknown, unknown>>(
  schema: S,
  mode: "strict" | "loose",
): ((value: unknown) => S["Type"]) => {
  const decode = Schema.decodeUnknownResult(schema, { onExcessProperty: mode === "strict" ? "error" : "ignore" })
  return (value) => {
    const result = decode(value)
    if (result._tag === "Success") return result.success
    throw badRequest(
      `The request is malformed: ${result.failure.message.slice(0, MAX_PROBLEM_LENGTH).replace(/\s+/g, " ")}`,
    )
  }
}
