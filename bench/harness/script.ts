/** The conversation that every driver plays: a scripted model and one tool. */
import { setTimeout as sleep } from "node:timers/promises"
import type { Message, Script, SeenMessage, ToolArgs } from "../contract.ts"
import { jsonText, prose, seeded } from "./prose.ts"

/** The user's message, the call, its result and the answer. */
export const MESSAGES_PER_TURN = 4

/** Cuts an answer of 1,024 bytes into 20 deltas. */
const DELTA_BYTES = 52

/** How a turn differs from the usual one. */
export interface TurnOptions {
  readonly resultBytes?: number
  /** Ends the user's message, the result and the answer. */
  readonly suffix?: string
  /** What the tool returns in place of text. */
  readonly object?: Record<string, unknown>
  /** How long the model takes over each reply. */
  readonly latencyMs?: number
}

/** What is said in one turn, and what the model and the tool have seen of it in this process. */
export interface Turn {
  readonly user: string
  readonly callId: string
  readonly args: ToolArgs
  readonly result: string
  readonly answer: string
  readonly options: TurnOptions
  readonly prompts: Array<ReadonlyArray<SeenMessage>>
  toolRuns: number
}

/** One turn, the same for the same id in every process. */
export function makeTurn(id: string, options: TurnOptions = {}): Turn {
  const { resultBytes = 2048, suffix = "", object } = options
  const next = seeded(id)
  return {
    user: `#${id} ${prose(next, 198 - id.length)}${suffix}`,
    callId: `call_${id}`,
    args: { query: id },
    result: object ? JSON.stringify(object) : jsonText(next, resultBytes) + suffix,
    answer: prose(next, 1024) + suffix,
    options,
    prompts: [],
    toolRuns: 0,
  }
}

let serial = 0

/** A turn that this process has not played yet. */
export const nextTurn = (options?: TurnOptions): Turn => makeTurn(`t${serial++}`, options)

/** What a turn adds to its session. */
export const messagesOf = ({ user, callId, args, result, answer }: Turn): Array<Message> => [
  { role: "user", text: user },
  { role: "call", callId, args },
  { role: "result", callId, value: result },
  { role: "answer", text: answer },
]

const expected = new Map<string, Turn>()

/** Teaches the model and the tool a turn. Returns the function that makes them forget it. */
export function expectTurn(turn: Turn): () => void {
  expected.set(turn.args.query, turn)
  return () => void expected.delete(turn.args.query)
}

function recall(id: string): Turn {
  const turn = expected.get(id)
  if (!turn) throw new Error(`the script has no turn "${id}"`)
  return turn
}

/** The model and the tool. Each finds its turn by the id that opens the user's message and is the call's query. */
export const script: Script = {
  instructions: "You are a helpful assistant.",
  tool: {
    name: "lookup",
    description: "Look something up.",
    run({ query }) {
      const turn = recall(query)
      turn.toolRuns += 1
      return turn.options.object ?? turn.result
    },
  },
  async respond(prompt) {
    const text = prompt.findLast((message) => message.role === "user")?.text ?? ""
    const turn = recall(text.slice(1, text.indexOf(" ")))
    turn.prompts.push(prompt)
    if (turn.options.latencyMs) await sleep(turn.options.latencyMs)
    if (prompt.at(-1)?.role === "user") return { call: { callId: turn.callId, args: turn.args } }
    const deltas: Array<string> = []
    for (let at = 0; at < turn.answer.length; at += DELTA_BYTES) deltas.push(turn.answer.slice(at, at + DELTA_BYTES))
    return { deltas }
  },
}
