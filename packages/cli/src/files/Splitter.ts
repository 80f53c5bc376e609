/** Cuts a file into its JSON values: one after another in any layout, or as the elements of an array. */
import { Failure, messageOf } from "../Failure.ts"

/** A value in a file. */
export interface Item {
  readonly value: unknown
  /** The line where it starts, from 1. */
  readonly line: number
  /** Which of the file's outermost arrays it is in, from 1, or 0 for none. */
  readonly array: number
}

/** The error for something wrong at a line of the file. */
export const badLine = (line: number, cause: string): Failure => new Failure({ message: `line ${line}: ${cause}` })

/** Twice the largest entry, and small enough to parse under a 512 MB heap. */
export const MAX_VALUE_BYTES: number = 128 * 2 ** 20

/** Above what a session can store, so that the session's own limit is the one that users meet. */
const MAX_DEPTH = 512

const [NEWLINE, QUOTE, COMMA, OPEN_ARRAY, BACKSLASH, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('\n",[\\]{}')
const BLANK = new Set(Buffer.from(" \t\r\n\ufeff"))
const utf8 = new TextDecoder("utf-8", { fatal: true })

const refuseRounding = (_key: string, value: unknown, context?: { readonly source?: string }): unknown => {
  const source = context?.source ?? ""
  if (typeof value !== "number" || !/^-?\d{16,21}$/.test(source) || String(value) === source) return value
  throw new Error(`the number ${source} would be rounded. Put it in quotes`)
}

const parsed = (bytes: Uint8Array, line: number): unknown => {
  try {
    const text = utf8.decode(bytes)
    return JSON.parse(text, /[:,[]\s*-?\d{16}/.test(text) ? refuseRounding : undefined)
  } catch (error) {
    if (error instanceof TypeError) throw badLine(line, "the text is not UTF-8. Save the file as UTF-8.")
    if (!(error instanceof SyntaxError)) throw badLine(line, `${messageOf(error)}.`)
    const [, cause = error.message, within = 1] = /^(.*) at position \d+ \(line (\d+) column/s.exec(error.message) ?? []
    throw badLine(line + Number(within) - 1, `this is not valid JSON: ${cause}.`)
  }
}

/** Takes a file's bytes in pieces, and holds one value at a time. It only finds their ends: `JSON.parse` reads them. */
export class Splitter {
  #line = 1
  #arrays = 0
  /** The line of the outermost array's bracket, while it is open. */
  #arrayLine: number | undefined
  #valueLine = 0
  #pieces: Array<Uint8Array> = []
  #size = 0
  #depth = 0
  #inString = false
  #escaped = false;

  /** The values that end in this piece. Throws `Failure`. */
  *push(bytes: Uint8Array): Generator<Item> {
    let start = 0
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] ?? 0
      if (this.#depth === 0) {
        start = at
        this.#between(byte)
      } else if (this.#closes(byte)) yield this.#take(bytes.subarray(start, at + 1))
      if (byte === NEWLINE) this.#line += 1
    }
    if (this.#depth > 0) this.#keep(bytes.subarray(start))
  }

  /** Throws `Failure` if the file ends in the middle of something. */
  end(): void {
    if (this.#depth > 0)
      throw badLine(this.#valueLine, "this is not valid JSON: the value that starts here never ends.")
    if (this.#arrayLine !== undefined) throw badLine(this.#arrayLine, "the JSON array that starts here never ends.")
  }

  #between(byte: number): void {
    if (BLANK.has(byte) || byte === COMMA) return
    const inArray = this.#arrayLine !== undefined
    if (byte === OPEN_ARRAY && !inArray) [this.#arrayLine, this.#arrays] = [this.#line, this.#arrays + 1]
    else if (byte === CLOSE_ARRAY && inArray) this.#arrayLine = undefined
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) [this.#valueLine, this.#depth] = [this.#line, 1]
    else throw badLine(this.#line, "expected a JSON object. The file must be JSON Lines or a JSON array, in UTF-8.")
  }

  #closes(byte: number): boolean {
    if (this.#inString) {
      if (byte === NEWLINE) throw badLine(this.#line, "this is not valid JSON: a string has no closing quote.")
      if (this.#escaped) this.#escaped = false
      else if (byte === BACKSLASH) this.#escaped = true
      else if (byte === QUOTE) this.#inString = false
    } else if (byte === QUOTE) this.#inString = true
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) this.#depth -= 1
    else if ((byte === OPEN_OBJECT || byte === OPEN_ARRAY) && ++this.#depth > MAX_DEPTH) {
      throw badLine(this.#valueLine, `the JSON nests deeper than ${MAX_DEPTH} levels.`)
    }
    return this.#depth === 0
  }

  #keep(piece: Uint8Array): void {
    this.#pieces.push(piece)
    if ((this.#size += piece.length) <= MAX_VALUE_BYTES) return
    throw badLine(
      this.#valueLine,
      `the JSON value that starts here has not ended after ${MAX_VALUE_BYTES / 2 ** 20} MiB.`,
    )
  }

  #take(last: Uint8Array): Item {
    this.#keep(last)
    const bytes = Buffer.concat(this.#pieces)
    ;[this.#pieces, this.#size] = [[], 0]
    const line = this.#valueLine
    return { value: parsed(bytes, line), line, array: this.#arrayLine === undefined ? 0 : this.#arrays }
  }
}
