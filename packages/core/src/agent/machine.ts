/** The built-in loop's decisions, as pure functions from what has happened to what is committed next. */
import * as Schema from "effect/Schema"
import type { NewMessage } from "../data/admission.ts"
import { type Call, callsOf, resultOf } from "../data/calls.ts"
import type { Json } from "../data/Json.ts"
import type { ToolResultPart } from "../data/Message.ts"
import type { Batch, OpenCall, TurnEnd } from "./Agent.ts"
import { latest, loopIn, stepOf } from "./doom.ts"
import type { Reply } from "./Reply.ts"

/** What the loop remembers across turns, and across a crash: its latest steps, and whether the model has been warned. */
const Memory = Schema.Struct({ steps: Schema.Array(Schema.String), warned: Schema.optionalKey(Schema.Boolean) })
export type Memory = typeof Memory.Type

const isMemory = Schema.is(Memory)

/** The memory in a snapshot. Another loop's snapshot is ignored. */
export const restore = (snapshot: Json | undefined): Memory => (isMemory(snapshot) ? snapshot : { steps: [] })

/** What to commit: the end of the turn, or a batch after which tools run or the run fails. */
export type Step =
  | { readonly _tag: "EndTurn"; readonly batch: TurnEnd }
  | { readonly _tag: "RunTools"; readonly batch: Batch }
  | { readonly _tag: "GiveUp"; readonly batch: Batch }

/** A reply that ends for one of these reasons may hold a call whose arguments were cut off. */
const INCOMPLETE = new Set(["length", "content-filter", "error"])

/** The calls in a reply that are fit to run. */
export const runnable = ({ content, finishReason }: Reply): Array<Call> =>
  INCOMPLETE.has(finishReason) ? [] : callsOf("", { role: "assistant", content })

/** After the model has replied. `approvals` is the positions of the calls that must wait. */
export const replied = (reply: Reply, approvals: ReadonlyArray<number>): Step => {
  const { content, finishReason, usage, issuer } = reply
  const messages: Array<NewMessage> =
    content.length === 0 ? [] : [{ role: "assistant", content, ...(issuer && { issuer }) }]
  const calls = callsOf("", { role: "assistant", content })
  if (calls.length > 0 && INCOMPLETE.has(finishReason)) {
    const why = `This call did not run, because your reply ended early (${finishReason}).`
    messages.push({ role: "tool", content: calls.map((call) => resultOf(call, why, "error")) })
    return { _tag: "EndTurn", batch: { messages, usage, finishReason, more: false } }
  }
  return calls.length > approvals.length
    ? { _tag: "RunTools", batch: { messages, usage, approvals } }
    : { _tag: "EndTurn", batch: { messages, usage, approvals, finishReason, more: finishReason === "pause" } }
}

/** Whether to run an open call. One that a lost run left open may have run, so only a harmless repeat is allowed. */
export const mayRun = (call: OpenCall, isNew: boolean, repeatable: boolean): boolean =>
  isNew || call.approval === "approved" || repeatable

/** A call that has its result. */
export interface Answer {
  readonly call: Call
  readonly result: ToolResultPart
  readonly durationMs: number
}

/** The entry for a result. */
export const messageOf = ({ result, durationMs }: Answer): NewMessage => ({
  role: "tool",
  content: [result],
  durationMs,
})

const WARNING: NewMessage = {
  role: "user",
  meta: true,
  content:
    "You are repeating the same tool calls and getting the same results. Do something different, or answer with what you have. If you repeat them again, this run will be stopped.",
}

/** After the last tool of a turn. `answers` is in the order they came, and all but the last are stored already. */
export const answered = (
  before: Memory,
  answers: ReadonlyArray<Answer>,
): { readonly memory: Memory; readonly step: Step } => {
  const inOrder = answers.toSorted((a, b) => a.call.position - b.call.position)
  const steps = latest([...before.steps, ...inOrder.map(({ call, result }) => stepOf(call.part, result.result))])
  const doomLoop = answers.length === 0 ? undefined : loopIn(steps)
  const memory: Memory = doomLoop === undefined ? { ...before, steps } : { steps, warned: true }
  const messages = answers.slice(-1).map(messageOf)
  if (doomLoop !== undefined && before.warned === true) {
    return { memory, step: { _tag: "GiveUp", batch: { messages, doomLoop, snapshot: memory } } }
  }
  if (doomLoop !== undefined) messages.push(WARNING)
  return {
    memory,
    step: { _tag: "EndTurn", batch: { messages, doomLoop, snapshot: memory, finishReason: "tool-calls", more: true } },
  }
}
