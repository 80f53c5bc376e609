/** The built-in loop: it asks the model and runs the tools, and the machine decides what is committed. */
import * as Effect from "effect/Effect"
import { about } from "../about.ts"
import { closing } from "../data/calls.ts"
import { tokensOf } from "../data/cut.ts"
import type { Message } from "../data/Message.ts"
import { DoomLoop, type RunError } from "../errors.ts"
import type { OpenCall, RunContext } from "./Agent.ts"
import { ask, type Patience } from "./ask.ts"
import { type Answer, answered, mayRun, messageOf, replied, restore, runnable, type Step } from "./machine.ts"
import type { Declarations, Model } from "./Model.ts"
import type { Reply } from "./Reply.ts"
import { type AgentTools, mustWait, runCall } from "./tools.ts"

/** An agent's options, checked. */
export interface Setup {
  readonly model: Model
  readonly system: ReadonlyArray<Message>
  readonly tools: AgentTools
  readonly toolkit: Declarations
  readonly patience: Patience
  readonly toolTimeout: number
  readonly toolConcurrency: number
  /** The token budget of a prompt. */
  readonly budget: number
}

/** How often one turn may try to compact its way out of an overflow. */
const MAX_OVERFLOWS = 6

const askWithinWindow = Effect.fnUntraced(function* (
  setup: Setup,
  context: RunContext,
): Effect.fn.Return<Reply, RunError> {
  const { model, system, toolkit, patience, budget } = setup
  let view = yield* context.messages
  if (budget < Infinity) {
    const estimate = tokensOf(view)
    const fixed = tokensOf(system)
    if (Math.max(estimate + fixed, context.reportedTokens() ?? 0) > budget) {
      // If the system prompt leaves no room, a summary at every turn would not make any.
      if (fixed < budget) yield* context.compact("budget", Math.min(budget - fixed, estimate) / 2)
      view = yield* context.messages
    }
  }
  for (let overflows = 0; ; overflows++) {
    const messages = system.concat(view)
    const result = yield* Effect.result(
      ask({ model, messages, toolkit, patience, bounds: context.bounds, delta: context.delta }),
    )
    if (result._tag === "Success") return result.success
    let outcome = "failed"
    while (outcome === "failed" && result.failure.reason === "Overflow" && overflows < MAX_OVERFLOWS) {
      outcome = yield* context.compact("overflow", tokensOf(view) / 2)
      if (outcome === "failed") overflows += 1
    }
    if (outcome !== "done") return yield* result.failure
    view = yield* context.messages
  }
})

/** Runs calls side by side. Each result is stored as it comes, but for the last, which rides with the turn's end. */
const runCalls = Effect.fnUntraced(function* (
  { tools, toolTimeout, toolConcurrency }: Setup,
  context: RunContext,
  open: ReadonlyArray<OpenCall>,
  isNew: boolean,
): Effect.fn.Return<Array<Answer>, RunError> {
  const calls = open.filter(({ approval }) => approval !== "waiting")
  const answers: Array<Answer> = []
  const settle = Effect.fnUntraced(function* (call: OpenCall) {
    const tool = tools.get(call.part.name)
    const repeatable = tool?.idempotent === true && !isNew && !(yield* mustWait(tools, call, context, toolTimeout))
    const answer = mayRun(call, isNew, repeatable)
      ? yield* runCall(tools, call, context, toolTimeout)
      : { call, result: closing(call, "unknown"), durationMs: 0 }
    if (answers.push(answer) < calls.length) yield* context.record({ messages: messageOf(answer) })
  })
  yield* Effect.forEach(calls, settle, {
    concurrency: Math.max(1, Math.min(toolConcurrency, calls.length)),
    discard: true,
  })
  return answers
})

/** Plays a run. */
export const loop = Effect.fnUntraced(function* (setup: Setup, context: RunContext): Effect.fn.Return<void, RunError> {
  let memory = restore(context.snapshot)
  const afterTools = Effect.fnUntraced(function* (open: ReadonlyArray<OpenCall>, isNew: boolean) {
    const next = answered(memory, yield* runCalls(setup, context, open, isNew))
    memory = next.memory
    return next.step
  })
  const afterModel = Effect.gen(function* () {
    const reply = yield* askWithinWindow(setup, context)
    const waiting = yield* Effect.filter(runnable(reply), (call) =>
      mustWait(setup.tools, call, context, setup.toolTimeout),
    )
    return replied(
      reply,
      waiting.map(({ position }) => position),
    )
  })

  const inherited = yield* context.openCalls
  let step: Step = yield* inherited.length > 0 ? afterTools(inherited, false) : afterModel
  for (;;) {
    if (step._tag === "EndTurn") {
      if (!(yield* context.endTurn(step.batch))) return
      step = yield* afterModel
      continue
    }
    yield* context.record(step.batch)
    if (step._tag === "GiveUp") {
      return yield* new DoomLoop(
        about(context.sessionId, "stopped its run: the model kept repeating the same calls after a warning."),
      )
    }
    step = yield* afterTools(yield* context.openCalls, true)
  }
})
