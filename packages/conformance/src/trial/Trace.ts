/** The calls that a rule made, for the account of its failure. */
import { StoreError } from "@counterfoil/core/store"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { Call } from "./Call.ts"
import { show, showCall, Violation } from "./Violation.ts"

const shown = 12

interface Line {
  readonly connection: string
  readonly call: Call
  exit?: Exit.Exit<unknown, unknown>
}

/** Keeps the latest calls, in the order in which they started. */
export class Trace {
  readonly #lines: Array<Line> = []
  #dropped = 0

  /** Records a call and how it ends. */
  record<A, E>(connection: string, call: Call, effect: Effect.Effect<A, E>): Effect.Effect<A, E> {
    return Effect.suspend(() => {
      const line: Line = { connection, call }
      if (this.#lines.push(line) > 200) {
        this.#lines.shift()
        this.#dropped++
      }
      return Effect.onExit(effect, (exit) => Effect.sync(() => void (line.exit = exit)))
    })
  }

  /** The last few calls, with their answers. Given a call, the last few that concern its session or log. */
  lines(about?: Call): ReadonlyArray<string> {
    const related = this.#lines.filter(({ call }) => about === undefined || keyOf(call) === keyOf(about))
    const lines = (this.#lines.length <= shown || related.length < 2 ? this.#lines : related).slice(-shown)
    const others = this.#dropped + this.#lines.length - lines.length
    return [
      ...(others > 0 ? [`(${others} other calls)`] : []),
      ...lines.map(({ connection, call, exit }) => `${connection}.${showCall(call)} -> ${showExit(exit)}`),
    ]
  }
}

const keyOf = (call: Call): string | undefined =>
  "log" in call ? call.log : "id" in call ? call.id : "row" in call ? call.row.id : undefined

const showExit = (exit: Exit.Exit<unknown, unknown> | undefined): string => {
  if (exit === undefined || Exit.hasInterrupts(exit)) return "(not awaited)"
  if (Exit.isSuccess(exit)) return show(exit.value)
  const error = Cause.squash(exit.cause)
  return error instanceof Violation ? error.got : `failed: ${show(StoreError.from(error).message)}`
}
