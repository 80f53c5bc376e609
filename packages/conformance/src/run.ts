/** Runs rules on an adapter. */
import { hidePasswords, StoreError } from "@counterfoil/core/store"
import * as Cause from "effect/Cause"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Random from "effect/Random"
import * as Stream from "effect/Stream"
import { explain } from "./explain.ts"
import { loadLaunch } from "./process/protocol.ts"
import type { Result, Rule } from "./Rule.ts"
import { rules } from "./rules/index.ts"
import { completeLayer } from "./trial/complete.ts"
import { Ledger } from "./trial/Ledger.ts"
import { Patience, type Timing } from "./trial/Patience.ts"
import { Reference } from "./trial/Reference.ts"
import { Trace } from "./trial/Trace.ts"
import { connect, makeTrial, type Subject } from "./trial/Trial.ts"
import { Violation } from "./trial/Violation.ts"

/** How to run the kit. */
export interface Options {
  /** A rule's name, a group's name, or else a part of the names to run. */
  readonly filter?: string | undefined
  /** Chooses the random data and the model check's operations. 1 by default, so that runs agree. */
  readonly seed?: number | undefined
  /** For a store URL: the `file:` URL of a module that exports `fromUrl`. Child processes import it too. */
  readonly resolver?: string | URL | undefined
  readonly timing?: Partial<Timing> | undefined
}

/** The kit could not start: the filter matches no rule, the seed is no integer, or the target names no store. */
export class SetupError extends Data.TaggedError("SetupError")<{
  readonly message: string
  readonly cause?: unknown
}> {}

/**
 * Runs the rules one after another on a store URL or an adapter module, and gives each result as it comes. If the very
 * first connect fails, that rule's failure is the last result.
 */
export const run = (target: string | URL, options: Options = {}): Stream.Stream<Result, SetupError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const selected = yield* select(options.filter)
      const subject = yield* prepare(target, options)
      return Stream.fromIterable(selected, { chunkSize: 1 }).pipe(
        Stream.mapEffect((rule) => runRule(rule, subject)),
        Stream.takeUntil(() => subject.stoppedAt !== undefined),
      )
    }),
  )

/** The rules that a filter names. A filter that names none is an error: a typing slip must not pass as success. */
export const select = (filter = ""): Effect.Effect<ReadonlyArray<Rule>, SetupError> => {
  const text = filter.trim().toLowerCase()
  const exact = rules.filter(({ name, group }) => name === text || group === text)
  const found = exact.length > 0 ? exact : rules.filter(({ name }) => name.includes(text))
  if (found.length > 0) return Effect.succeed(found)
  const names = rules.map(({ name }) => name).join(", ")
  return Effect.fail(new SetupError({ message: `No rule matches ${JSON.stringify(filter)}. The rules are: ${names}.` }))
}

/** Finds the adapter for one run of the kit. */
export const prepare = Effect.fnUntraced(function* (
  target: string | URL,
  { resolver, seed = 1, timing }: Options,
): Effect.fn.Return<Subject, SetupError> {
  if (!Number.isSafeInteger(seed)) return yield* new SetupError({ message: `The seed must be an integer: ${seed}.` })
  const launch = { target: String(target), resolver: resolver?.toString() }
  const found = yield* Effect.mapError(loadLaunch(launch), (cause) => new SetupError({ message: cause.message, cause }))
  return {
    ...found,
    layer: completeLayer(found.source),
    launch,
    seed,
    patience: new Patience(timing),
    hasConnected: false,
    stoppedAt: undefined,
  }
})

/** Runs one rule on connections of its own, and deletes what it wrote, even when it is interrupted. */
export const runRule = Effect.fnUntraced(function* (rule: Rule, subject: Subject): Effect.fn.Return<Result> {
  const started = performance.now()
  const result = (status: Result["status"], detail: string): Result => ({
    rule: rule.name,
    group: rule.group,
    status,
    detail: hidePasswords(detail),
    durationMs: Math.round(performance.now() - started),
  })
  if (rule.group === "durability" && subject.singleProcess) {
    return result("skipped", "The store declares that it lives in one process.")
  }
  const ledger = new Ledger()
  const trace = new Trace()
  const exit = yield* Effect.uninterruptibleMask((restore) =>
    Effect.gen(function* () {
      const check = Effect.scoped(Effect.flatMap(makeTrial(subject, ledger, trace), rule.check))
      const guarded = Effect.raceFirst(Random.withSeed(check, subject.seed), runaway(subject.patience))
      const checked = yield* Effect.exit(restore(guarded))
      if (!subject.hasConnected) return checked
      const cleaned = yield* Effect.exit(clean(subject, ledger))
      return Exit.isFailure(checked) ? checked : cleaned
    }),
  )
  const violation = Exit.isSuccess(exit) ? undefined : Violation.from(Cause.squash(exit.cause))
  subject.stoppedAt = violation?.subject === "connect" && !subject.hasConnected ? rule.name : undefined
  if (violation === undefined) return result("passed", rule.statement)
  return result("failed", explain(rule, subject, violation, trace))
})

/** Fails when a rule never ends, or when the adapter throws where nobody can catch it, as from a timer. */
const runaway = (patience: Patience): Effect.Effect<never, Violation> =>
  Effect.acquireUseRelease(
    Effect.sync(() => {
      const { promise, resolve } = Promise.withResolvers<Violation>()
      const fail = (expected: string, got: string): void =>
        resolve(new Violation({ subject: "the rule as a whole", expected, got }))
      const onError = (error: unknown): void => fail("no uncaught error", StoreError.from(error).message)
      const ms = 40 * patience.timing.callMs
      process.on("uncaughtException", onError)
      return { promise, onError, timer: setTimeout(fail, ms, `an end within ${ms} ms`, "it was still running") }
    }),
    ({ promise }) => Effect.flip(Effect.promise(() => promise)),
    ({ onError, timer }) =>
      Effect.sync(() => {
        clearTimeout(timer)
        process.off("uncaughtException", onError)
      }),
  )

// On a new connection, since the rule may have left its own closed or stuck.
const clean = ({ layer, patience }: Subject, ledger: Ledger): Effect.Effect<void, Violation> =>
  connect("cleaner", layer, ledger, { patience, reference: new Reference(), trace: new Trace() }).pipe(
    Effect.flatMap(({ unchecked }) => ledger.clean(unchecked)),
    Effect.scoped,
    Effect.mapError(
      ({ message }) => new Violation({ subject: "deleting what the rule wrote", expected: "success", got: message }),
    ),
  )
