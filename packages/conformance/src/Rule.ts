/** What a rule is, and what running one gives. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Trial } from "./trial/Trial.ts"

/** `durability` rules are the only ones that a store can skip, and only one that lives in one process. */
export type Group = "store" | "session" | "durability"

/** One sentence of the contract, and the check that an adapter keeps it. */
export interface Rule {
  /** Stable: reports and filters use it. */
  readonly name: string
  readonly group: Group
  readonly statement: string
  /** The mistakes that usually break the rule. */
  readonly cause: string
  /** Any failure or defect fails the rule. A `Violation` says what was expected and what came. */
  readonly check: (trial: Trial) => Effect.Effect<void, unknown, Scope.Scope>
}

/** How a rule went on one adapter. */
export interface Result {
  readonly rule: string
  readonly group: Group
  readonly status: "passed" | "failed" | "skipped"
  /** The rule's statement when it passed, the reason when it was skipped, and the whole account when it failed. */
  readonly detail: string
  readonly durationMs: number
}

/** A rule whose check is written as a generator, as for `Effect.gen`. */
export interface Draft<Given = Trial> extends Omit<Rule, "group" | "check"> {
  readonly check: (given: Given) => Generator<Effect.Effect<unknown, unknown, Scope.Scope>, void, never>
}

/** Makes the rules of a group. */
export const rulesOf = (group: Group, drafts: ReadonlyArray<Draft>): ReadonlyArray<Rule> =>
  drafts.map((draft) => ({ ...draft, group, check: (trial) => Effect.gen(() => draft.check(trial)) }))
