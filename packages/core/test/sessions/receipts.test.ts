import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { assistant, database, drain, texts, toolAgent, turns } from "./database.ts"

const ownLoop = {
  provider: "own",
  model: "loop",
  run: Effect.fnUntraced(function* (context) {
    const call = { id: "call_0_0", name: "look" }
    yield* context.record({ messages: assistant([{ type: "tool-call", ...call, params: {} }]) })
    const result = { role: "tool", content: [{ type: "tool-result", ...call, result: "found" }] }
    yield* context.endTurn({ messages: result, finishReason: "tool-calls", more: true })
    context.delta("text", "done")
    yield* context.endTurn({ messages: assistant("done"), finishReason: "stop", more: false })
  }),
}

it.each([
  ["the built-in loop", toolAgent],
  ["another loop", () => ownLoop],
])("%s gives a tool turn's events in four commits, with a receipt for each entry", async (_, agent) => {
  const db = database()
  const session = await (await db.connect({ agent: agent() })).open("s")
  const { items } = await drain(session.run("hi"))
  const commits = Map.groupBy(items, ({ cursor }) => cursor.split(".")[1]).values()
  expect(
    [...commits].map((commit) => commit.map(({ event, receipt }) => event._tag + (receipt ? "*" : "")).join(" ")),
  ).toEqual([
    "RunStarted* TurnStarted",
    "ToolCall MessageCompleted*",
    "ToolResult MessageCompleted* TurnCompleted SnapshotSaved TurnStarted TextDelta",
    "TextComplete MessageCompleted* TurnCompleted RunCompleted",
  ])
  const stored = await (await (await db.connect()).get("s")).entries()
  expect(items.flatMap(({ receipt }) => receipt ?? [])).toEqual(
    stored.map((entry) => ({ entries: [entry], leafId: entry.id })),
  )
  expect(stored.map(({ message }) => message.role)).toEqual(["user", "assistant", "tool", "assistant"])
})

it("a session with no agent records and reads, and refuses to run or summarise", async () => {
  const db = database()
  const session = await (await db.connect()).open("s")
  const { entries } = await session.append(turns(2))
  const { tags, error } = await drain(session.run("hi"))
  expect([tags, error._tag]).toEqual([["RunFailed"], "NoAgent"])
  await expect(session.compact({ keepTurns: 1 })).rejects.toMatchObject({ _tag: "NoAgent" })
  expect(await session.entries()).toEqual(entries)
  const agent = toolAgent()
  await (await (await db.connect({ agent })).open("s")).run("hi").done
  expect(texts(agent.model.requests[0].messages)).toEqual(["q0", "a0", "q1", "a1", "hi"])
})
