/** What both chat protocols do: start or go on with an answer, or catch up with one, and tell it to its end. */
import { AgentEvent, type Entry, type Approval, type RunItem, RunState } from "@counterfoil/core/events"
import type { Session } from "@counterfoil/core/promise"
import type { Exchange } from "../Exchange.ts"
import { launch } from "../launch.ts"
import { shownEntries, shownItem } from "../redaction.ts"
import { badRequest, type Refusal, refusalFor } from "../Refusal.ts"
import { type Beat, callId, Narrator } from "./Narrator.ts"

/** How an answer ended. */
export type Ending =
  | { readonly type: "failed"; readonly refusal: Refusal }
  | { readonly type: "ended"; readonly state: RunState; readonly waiting: ReadonlyArray<Approval> }

/** An answer in progress. */
export interface Answer {
  readonly session: Session | undefined
  readonly narrator: Narrator
  readonly items: AsyncIterable<RunItem> | Iterable<RunItem>
  /** The run to ask about when the items hold no terminal event. */
  readonly runId?: string | undefined
}

/** The beats of an answer, and then exactly one ending. */
export async function* tell(exchange: Exchange, answer: Answer): AsyncGenerator<Beat | Ending> {
  const { session, narrator } = answer
  let ending: Ending
  try {
    let last: AgentEvent | undefined
    for await (const item of answer.items) {
      last = item.event
      const shown = shownItem(item)
      if (shown !== undefined) yield* narrator.item(shown)
    }
    const state =
      last !== undefined && AgentEvent.isTerminal(last)
        ? RunState.reduce(RunState.initial, last)
        : ((await session?.runState(answer.runId ?? last?.runId)) ?? RunState.initial)
    if (state.error !== undefined) throw refusalFor(state.error.kind)
    if (state.status === "running") throw refusalFor("ClientClosed")
    const waiting = state.status === "awaiting-approval" ? ((await session?.approvals()) ?? []) : []
    ending = { type: "ended", state, waiting: waiting.filter(({ approvalId }) => narrator.isOpen(approvalId)) }
  } catch (error) {
    ending = { type: "failed", refusal: exchange.refuse(error) }
  }
  yield* narrator.end()
  yield ending
}

/** The end of the transcript as a client may see it: far enough back to hold a wanted entry, or else all of it. */
export const backTo = async (session: Session, wanted: (entry: Entry) => boolean): Promise<Array<Entry>> => {
  const pages: Array<Array<Entry>> = []
  let before: string | undefined
  for (let limit = 8; ; limit *= 4) {
    const page = await session.transcript({ limit, before })
    pages.unshift(shownEntries(page.entries))
    before = page.before
    if (before === undefined || page.entries.some(wanted)) return pages.flat()
  }
}

/** The entry before a user's message and before the hidden entries that `prepare` stored with it, which it adds again. */
export const beforeInput = async (session: Session, message: Entry): Promise<string | undefined> => {
  let { parentId } = message
  let before: string | undefined
  do {
    const page = await session.transcript({ before, includeMeta: true })
    for (const entry of page.entries.toReversed()) {
      if (entry.id !== parentId) continue
      if (entry.at !== message.at || shownEntries([entry]).length > 0) return parentId
      parentId = entry.parentId
    }
    before = page.before
  } while (before !== undefined)
  return parentId
}

/** Stored entries, back to a wanted one, and the rest of the newest run. The narrator drops what is in both. */
export const catchUp = async (
  exchange: Exchange,
  session: Session,
  wanted: (entry: Entry) => boolean,
): Promise<Answer & { readonly entries: Array<Entry> }> => {
  const { signal } = exchange
  const { runId } = await session.runState()
  let after: string | undefined
  if (runId !== undefined) for await (const item of session.watch({ runId, follow: false, signal })) after = item.cursor
  const entries = await backTo(session, wanted)
  const items = runId === undefined ? [] : session.watch({ runId, after, signal })
  return { session, narrator: new Narrator(), entries, items, runId }
}

/** A person's answer to a call that waits. */
export interface Decision {
  readonly id: string
  readonly approved: boolean
  readonly reason?: string | undefined
}

const MAX_DECISIONS = 1000

/** Authorizes decisions and acts on them in order. Sending one again attaches to its run. */
export const decide = async (exchange: Exchange, id: string, decisions: ReadonlyArray<Decision>): Promise<Answer> => {
  if (decisions.length > MAX_DECISIONS) throw badRequest(`A request can decide ${MAX_DECISIONS} calls at most.`)
  const [action = "approve", ...more] = decisions.map(({ approved }) => (approved ? "approve" : "deny"))
  const session = await (await exchange.grant(id, action, ...more)).get()

  const asks = (entry: Entry): boolean =>
    entry.type === "message" && entry.message.content.some((_, at) => callId(entry.id, at) === decisions[0]?.id)
  const asked = (await backTo(session, asks)).find(asks)
  if (asked === undefined) throw refusalFor("ApprovalNotPending")
  const narrator = new Narrator()
  narrator.skip(asked)

  const { items } = await launch(
    exchange,
    decisions.map(({ id, approved, reason }) => () => {
      const key = `${approved ? "approve" : "deny"}:${id}`
      return approved ? session.approve(id, { key }) : session.deny(id, { key, reason })
    }),
  )
  return { session, narrator, items }
}
