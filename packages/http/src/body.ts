/** Reading and checking what a client sends. */
import * as Schema from "effect/Schema"
import { badRequest, Refusal } from "./Refusal.ts"

/** Reads a JSON body, and stops as soon as it has outgrown the limit. An empty one is `{}`. */
export const readJson = async (request: Request, maxBytes: number): Promise<unknown> => {
  // No form can send this type, and a script on another site can only after a preflight.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    throw new Refusal(415, "UnsupportedMediaType", "Send the header Content-Type: application/json.")
  }
  if (request.bodyUsed) throw new Error("The request's body was read before the handler got it. Read a clone instead.")
  const tooLarge = (): Refusal => new Refusal(413, "BodyTooLarge", `The body holds more than ${maxBytes} bytes.`)
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge()

  const decoder = new TextDecoder("utf-8", { fatal: true })
  let text = ""
  let bytes = 0
  try {
    // Cancelling would make some servers drop the connection before the 413 has gone out.
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      if ((bytes += chunk.length) > maxBytes) break
      text += decoder.decode(chunk, { stream: true })
    }
    if (bytes <= maxBytes) return bytes === 0 ? {} : JSON.parse(text + decoder.decode())
  } catch {
    throw badRequest("The body is not JSON in UTF-8.")
  }
  throw tooLarge()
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
