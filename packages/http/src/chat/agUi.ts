/** The route for AG-UI clients. They send their whole history, and only what is new in it is used. */
import type { Entry } from "@counterfoil/core/events"
import * as AgUi from "effect/ai/AgUiSchema"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { parser } from "../body.ts"
import type { Exchange } from "../Exchange.ts"
import { launch } from "../launch.ts"
import type { Sent } from "../message.ts"
import { badRequest } from "../Refusal.ts"
import { eventStream, frame } from "../responses.ts"
import type { Route } from "../sessions.ts"
import { eventsOf, messagesOf } from "./agUiFormat.ts"
import { type Answer, backTo, catchUp, decide, type Decision, tell } from "./answer.ts"
import { isFrom, Narrator } from "./Narrator.ts"

const parseRun = parser(
  Schema.Struct({
    threadId: Schema.String,
    runId: Schema.String,
    messages: Schema.Array(Schema.Unknown),
    resume: Schema.optionalKey(Schema.Array(AgUi.ResumeEntry)),
  }),
  "loose",
)
const parseUser = parser(
  Schema.Struct({ id: Schema.String, content: Schema.Union([Schema.String, Schema.Array(AgUi.ContentPart)]) }),
  "loose",
)
const parsePayload = parser(
  Schema.Struct({ approved: Schema.Boolean, reason: Schema.optionalKey(Schema.String) }),
  "loose",
)

const sentOf = (content: AgUi.UserMessage["content"]): Sent =>
  typeof content === "string"
    ? content
    : content.map((part) => {
        if (part.type === "text") return { type: "text", text: part.text }
        const {
          type,
          value,
          mimeType = part.type === "document" ? "application/octet-stream" : `${part.type}/*`,
        } = part.source
        // A provider's file id could name anything that was uploaded with the server's key.
        if (type === "file") throw badRequest("A file cannot be attached by a provider's id. Send its bytes as base64.")
        return { type: "file", mediaType: mimeType, ...(type === "data" ? { data: value } : { url: value }) }
      })

const decisionOf = ({ interruptId: id, status, payload }: AgUi.ResumeEntry): Decision =>
  status === "cancelled" ? { id, approved: false } : { id, ...parsePayload(payload) }

const roleOf = (message: unknown): unknown => Predicate.hasProperty(message, "role") && message.role
const isReasoning = (message: unknown): boolean => roleOf(message) === "reasoning"

type Told = Answer & { readonly entries?: ReadonlyArray<Entry> }

/** With nothing new to say, a client is asking where the thread stands. */
const snapshot = async (exchange: Exchange, id: string): Promise<Told> => {
  const session = await (await exchange.grant(id, "read")).find()
  if (session === undefined) return { session, narrator: new Narrator(), items: [], entries: [] }
  return catchUp(exchange, session, () => false)
}

const ask = async (exchange: Exchange, id: string, last: unknown): Promise<Told> => {
  const grant = await exchange.grant(id, "run")
  const user = parseUser(last)
  const known = await grant.find()
  // A snapshot that was taken before the answer began ends with the stored question, which is not new.
  const recent = known === undefined ? [] : await backTo(known, (entry) => isFrom("user", entry))
  if (recent.some((entry) => entry.id === user.id)) return snapshot(exchange, id)
  const input = await grant.input(exchange.message(sentOf(user.content)))
  const session = known ?? (await grant.open())
  const { items } = await launch(exchange, [() => session.run(input, { key: `message:${user.id}` })])
  return { session, narrator: new Narrator(), items }
}

/** Takes a new message or the answers to interrupts. With neither, it sends the thread and follows its run. */
export const agUi: Route = async (exchange) => {
  const { threadId, runId, messages, resume = [] } = parseRun(await exchange.json())
  const last = messages.at(-1)
  const speaks = roleOf(last) === "user"
  const decisions = resume.map(decisionOf)
  if (speaks && decisions.some(({ approved }) => approved)) {
    throw badRequest("A new message closes every waiting call as denied. Send approvals first, and the message after.")
  }
  const answer: Told = await (speaks
    ? ask(exchange, threadId, last)
    : decisions.length > 0
      ? decide(exchange, threadId, decisions)
      : snapshot(exchange, threadId))

  async function* frames(): AsyncGenerator<string> {
    yield frame({ type: "RUN_STARTED", threadId, runId, protocolVersion: AgUi.protocolVersion })
    if (answer.entries !== undefined) {
      const stored = messagesOf(answer.entries, answer.narrator)
      // A client keeps its own reasoning messages unless the snapshot has one. The stream goes on to fill this one.
      if (messages.some(isReasoning) && !stored.some(isReasoning)) {
        stored.push({ id: answer.narrator.nextId, role: "reasoning", content: "" })
      }
      yield frame({ type: "MESSAGES_SNAPSHOT", messages: stored })
    }
    for await (const beat of tell(exchange, answer))
      yield* eventsOf(beat, { threadId, runId }).map((event) => frame(event))
  }
  return eventStream(exchange, frames())
}
