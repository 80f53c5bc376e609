/** Decoding throws where it finds a fault, and the reader turns that into a typed error that names the session. */
import * as Effect from "effect/Effect"
import { about } from "../about.ts"
import { LogCorrupt, UnsupportedFormat } from "../errors.ts"

/** The version of the stored format that this code writes. */
export const FORMAT = 1

/** A fault in one record. */
export class Damage extends Error {
  readonly seq: number
  constructor(seq: number, what: string) {
    super(what)
    this.seq = seq
  }
}

/** A record in a newer format. */
export class Newer extends Error {
  readonly version: number
  constructor(version: number) {
    super(`format ${version}`)
    this.version = version
  }
}

/** The error for data in a newer format. */
export const unsupported = (sessionId: string, version: number): UnsupportedFormat =>
  new UnsupportedFormat({
    ...about(sessionId, `is stored in format ${version}, and this version reads up to ${FORMAT}. Upgrade Counterfoil.`),
    version,
  })

/** The error for a damaged record. */
export const corrupt = (sessionId: string, seq: number, what: string): LogCorrupt =>
  new LogCorrupt({
    ...about(sessionId, `is damaged: record ${seq} ${what}. Restore it from a backup, or delete it.`),
    seq,
  })

/** Decodes a record's JSON. Only nesting far past any limit that we write can exhaust the stack. */
export const inRecord = <A>(seq: number, decode: () => A): A => {
  try {
    return decode()
  } catch (error) {
    throw error instanceof RangeError ? new Damage(seq, "nests too deeply") : error
  }
}

/** Runs decoding code. */
export const decoding = <A>(sessionId: string, decode: () => A): Effect.Effect<A, LogCorrupt | UnsupportedFormat> =>
  Effect.suspend((): Effect.Effect<A, LogCorrupt | UnsupportedFormat> => {
    try {
      return Effect.succeed(decode())
    } catch (error) {
      if (error instanceof Damage) return Effect.fail(corrupt(sessionId, error.seq, error.message))
      return error instanceof Newer ? Effect.fail(unsupported(sessionId, error.version)) : Effect.die(error)
    }
  })
