/** A conversation in a file, and how much of it a session holds. */
import { hash } from "node:crypto"
import type { Agent, SessionError } from "@counterfoil/core"
import type { Entry, Json, Message, NewCustom } from "@counterfoil/core/events"
import * as Session from "@counterfoil/core/session"
import type { Store } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Failure, messageOf, type SessionFault } from "../Failure.ts"
import { badLine, type Item } from "../files/Splitter.ts"
import { conflict } from "../sessions/Tally.ts"
import { editsBetween, isList, isObject } from "./edits.ts"
import { fromChat } from "./fromChat.ts"
import { CHAT, toChat } from "./toChat.ts"

/** A message or, before the first, the conversation's fields other than `id` and `messages`. */
export type Step = Message | NewCustom

/** A conversation that can be stored. */
export interface Recording {
  readonly id: string
  readonly steps: ReadonlyArray<Step>
}

const isJson = Schema.is(Schema.Json)

const decode = (value: unknown, unnamed: (conversation: Json) => string): Recording => {
  if (!isJson(value)) throw new Failure({ message: "a number is too large to store. Put it in quotes." })
  const conversation = isObject(value) ? value : { messages: value }
  const { id = null, messages, ...fields } = conversation
  if (!isList(messages)) {
    const hint = fields["type"] === "session" ? " This looks like a lossless export, which import reads." : ""
    throw new Failure({ message: `a conversation must be {"id", "messages"}, with messages a list.${hint}` })
  }
  if (id !== null && typeof id !== "string" && typeof id !== "number") {
    throw new Failure({ message: "id must be a string or a number." })
  }
  const own: Array<Step> = Object.keys(fields).length === 0 ? [] : [{ kind: CHAT, data: fields }]
  return { id: id === null ? unnamed(conversation) : String(id), steps: own.concat(fromChat(messages)) }
}

/** Makes the checker of one file's conversations. One with no id is named for its content, so a rerun finds it. */
export const recordings = (): ((item: Item) => Effect.Effect<Recording, Failure>) => {
  const seen = new Map<string, number>()
  const unnamed = (conversation: Json): string => {
    const id = `chat-${hash("sha256", JSON.stringify(conversation)).slice(0, 16)}`
    const nth = (seen.get(id) ?? 0) + 1
    seen.set(id, nth)
    return nth === 1 ? id : `${id}-${nth}`
  }
  return ({ value, line }) =>
    Effect.try({ try: () => decode(value, unnamed), catch: (error) => error }).pipe(
      Effect.tap(({ id, steps }) => Session.validate(id, steps)),
      Effect.mapError((error) => badLine(line, messageOf(error))),
    )
}

const matches = (entry: Entry, steps: ReadonlyArray<Step>): boolean => {
  const stored = entry.type === "message" ? toChat(entry.message) : entry.type === "custom" ? [entry.data] : []
  return (
    editsBetween(
      stored,
      steps.flatMap((step) => ("kind" in step ? [step.data] : toChat(step))),
    ).length === 0
  )
}

/** What a cancelled run leaves: half an answer, or a result that no tool gave. */
const isLeftover = (entry: Entry): boolean =>
  entry.type === "message" &&
  (entry.partial === true || entry.message.content.some((part) => "status" in part && part.status === "cancelled"))

/** Where a recording goes on: after `done` steps, below that leaf. */
interface Place {
  readonly done: number
  readonly leafId: string | undefined
}

/** Finds how much of the recording is on the session's active path. Fails if the path holds anything else. */
const placeIn = Effect.fnUntraced(function* (
  session: Session.Session,
  { id, steps }: Recording,
): Effect.fn.Return<Place, SessionFault | SessionError> {
  if (session.leafId === undefined) return { done: 0, leafId: undefined }
  const { entries } = yield* session.transcript({ limit: Number.MAX_SAFE_INTEGER, includeMeta: true })
  const expectsFields = steps[0] !== undefined && "kind" in steps[0]
  const path = entries.filter(
    (entry) => entry.type === "message" || (expectsFields && entry.type === "custom" && entry.kind === CHAT),
  )
  // A stored message may stand for several in the file, as the results of parallel calls do.
  let done = 0
  for (const [index, entry] of path.entries()) {
    const width = entry.type === "message" && entry.message.role === "tool" ? entry.message.content.length : 1
    if (matches(entry, steps.slice(done, done + width))) done += width
    else if (path.slice(index).every(isLeftover)) return { done, leafId: entry.parentId }
    else if (done === steps.length) return yield* conflict(id, "it goes on past the end of the file's conversation")
    else
      return yield* conflict(
        id,
        expectsFields && done === 0 ? "its fields differ" : `it differs at messages[${done - Number(expectsFields)}]`,
      )
  }
  return { done, leafId: entries.at(-1)?.id }
})

/** Opens a recording's session at the place where it goes on. `whole` says that the store had all of it already. */
export const openAt = Effect.fnUntraced(function* (
  recording: Recording,
  agent?: Agent.Agent,
): Effect.fn.Return<
  Place & { readonly session: Session.Session; readonly whole: boolean },
  SessionFault | SessionError,
  Store
> {
  const { id, steps } = recording
  const isNewAndEmpty = steps.length === 0 && (yield* Session.get({ id })) === undefined
  const session = yield* Session.open({ id, agent })
  const place = yield* placeIn(session, recording)
  return { ...place, session, whole: place.done === steps.length && !isNewAndEmpty }
})
