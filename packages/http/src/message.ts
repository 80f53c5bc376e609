/** The one thing that a client can say: a user message of text and files. */
import type { NewMessage, Part } from "@counterfoil/core/events"
import * as Schema from "effect/Schema"
import { badRequest, Refusal } from "./Refusal.ts"

const optionalText = Schema.optionalKey(Schema.String)

/** A text part, which every protocol spells alike. */
export const SentText = Schema.Struct({ type: Schema.Literal("text"), text: Schema.String })

const SentFile = Schema.Struct({
  type: Schema.Literal("file"),
  mediaType: Schema.String,
  fileName: optionalText,
  data: optionalText,
  url: optionalText,
})

/** The content of a client's message. */
export const Sent = Schema.Union([Schema.String, Schema.Array(Schema.Union([SentText, SentFile]))])
export type Sent = typeof Sent.Type

const DATA_URL = /^data:([^,;]*)[^,]*;base64,/i

/** Long enough for any media type with its parameters. */
const MAX_HEAD_LENGTH = 500

const fileOf = (file: typeof SentFile.Type, allows: (url: URL) => boolean): Part => {
  const { url, ...rest } = file
  if ((url === undefined) === (rest.data === undefined)) throw badRequest("A file needs either data or a url.")
  if (url === undefined) return rest
  const inline = DATA_URL.exec(url.slice(0, MAX_HEAD_LENGTH))
  if (inline !== null)
    return { ...rest, mediaType: rest.mediaType || (inline[1] ?? ""), data: url.slice(inline[0].length) }
  // What is stored is the URL that was judged, however another parser might read the client's spelling of it.
  const parsed = URL.parse(url)
  if (parsed !== null && allows(parsed)) return { ...rest, url: parsed.href }
  throw new Refusal(422, "InputRejected", "A file cannot be attached by this URL. Send its bytes as base64.")
}

/** The message for what a client sent. A `data:` URL becomes bytes, and any other must be allowed. */
export const userMessage = (sent: Sent, allows: (url: URL) => boolean): NewMessage => ({
  role: "user",
  content:
    typeof sent === "string"
      ? [{ type: "text", text: sent }]
      : sent.map((part) => (part.type === "text" ? part : fileOf(part, allows))),
})
