import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { alone, anyTool, brief, call, database, heldTool, read, replay, said, seen } from "./rig.ts"

describe.each(["the holder's client", "another connection"])("from %s", (where) => {
  const pair = async (script, agent) => {
    const { join } = database()
    const holder = await join(script, agent)
    return { ...holder, sender: where === "another connection" ? (await join()).session : holder.session }
  }

  test("cancel keeps the text so far, marked, aborts the request, and leaves usage unknown", async () => {
    const { session, sender } = await pair([{ text: ["Once ", "upon"], hang: true }])
    const run = session.run("a story")
    await seen(run, "TextDelta")
    expect(await sender.cancel("bored")).toBe(true)
    expect(await run.done).toMatchObject({ status: "cancelled", text: "Once upon" })
    expect((await replay(sender)).last).toMatchObject({ _tag: "RunCancelled", reason: "bored" })
    expect((await sender.entries()).at(-1)).toMatchObject({ partial: true, message: { role: "assistant" } })
    expect([(await run.done).usage, await sender.usage()]).toEqual([{}, {}])
  })

  test("cancel during reasoning leaves no empty message for the model", async () => {
    const { session, sender, model } = await pair([{ reasoning: { text: "hm" }, hang: true }, "hello"])
    const run = session.run("one")
    await seen(run, "ReasoningDelta")
    await sender.cancel()
    await run.done
    await session.run("two").done
    expect(brief(model.requests[1].messages)).toEqual(["user: one", "user: two"])
  })

  test("cancel aborts a running tool and closes its call, and keeps the result of one that finished", async () => {
    const slow = heldTool()
    const calls = ["slow", "quick"].map((name) => ({ name, params: {} }))
    const { session, sender } = await pair([{ calls, usage: { inputTokens: 9 } }], {
      tools: { slow, quick: anyTool() },
    })
    const run = session.run("go")
    await seen(run, "ToolResult")
    await sender.cancel()
    expect(await run.done).toMatchObject({ status: "cancelled", openCalls: [], usage: { inputTokens: 9 } })
    expect((await slow.entered).abortSignal.aborted).toBe(true)
    expect(brief(await sender.messages()).at(-1)).toBe('tool: slow=cancelled quick="ok"')
  })

  test("pause ends the run after its turn, and resume goes on with its iteration and usage", async () => {
    const wait = heldTool()
    const script = [call("wait", {}, { usage: { inputTokens: 5 } }), { text: "done", usage: { inputTokens: 7 } }]
    const { session, sender, model } = await pair(script, { tools: { wait } })
    const run = session.run("go")
    await wait.entered
    expect(await sender.pause()).toBe(true)
    wait.finish("ok")
    const paused = await read(run)
    expect(paused.tags).toMatch(/ToolResult MessageCompleted TurnCompleted RunCompleted$/)
    expect(await sender.runState()).toMatchObject({ status: "paused", finishReason: "paused" })
    expect(model.requests).toHaveLength(1)

    const { events, last } = await read(session.resume())
    expect(events.slice(0, 2)).toMatchObject([{ resumes: paused.last.runId }, { iteration: 2 }])
    expect(last).toMatchObject({ finishReason: "stop", totalUsage: { inputTokens: 12 } })
  })

  test("steers join at the next turn, in order, after the tool results", async () => {
    const wait = heldTool()
    const { session, sender, model } = await pair([call("wait"), "done"], { tools: { wait } })
    const run = session.run("go")
    await wait.entered
    expect([await sender.steer("in blue"), await sender.steer("no, red")]).toEqual(["joined", "joined"])
    wait.finish("ok")
    const { items } = await read(run)
    expect(brief(model.requests[1].messages).slice(2)).toEqual(['tool: wait="ok"', "user: in blue", "user: no, red"])
    expect(items.filter(({ event, receipt }) => event.role === "user" && receipt)).toHaveLength(2)
    expect((await said(sender)).filter((text) => text === "in blue")).toHaveLength(1)
  })

  test.each([
    ["is cancelled", (sender) => sender.cancel(), "cancelled"],
    ["is paused", (sender) => sender.pause(), "paused"],
  ])("a steer is not lost when the run %s first", async (_, stop, status) => {
    const wait = heldTool()
    const { session, sender, model } = await pair([call("wait"), "done"], { tools: { wait } })
    const run = session.run("go")
    await wait.entered
    await sender.steer("in blue")
    await stop(sender)
    wait.finish()
    expect((await run.done).status).toBe(status)
    await session.resume().done
    expect(brief(model.requests[1].messages).at(-1)).toBe("user: in blue")
  })

  test("with no run, cancel and pause say so and write nothing, and steer appends", async () => {
    const { session, sender, line } = await pair(["one", "two"])
    await session.run("go").done
    expect([await sender.cancel(), await sender.pause(), line.appends.length]).toEqual([false, false, 2])
    expect(await sender.steer("more")).toBe("appended")
    expect((await session.resume().done).text).toBe("two")
  })
})

describe("a signal that takes the slot of the holder's commit", () => {
  const meeting = async (script, marker, send, agent) => {
    const { join } = database()
    const holder = await join(script, agent)
    const other = await join()
    holder.line.beforeAppend = async (data) => {
      if (!data.includes(marker)) return
      holder.line.beforeAppend = undefined
      await send(other.session)
    }
    const live = await read(holder.session.run("go"))
    expect(other.line.appends).toHaveLength(1)
    expect((await replay(other.session)).events).toEqual(live.events.filter((event) => !("delta" in event)))
    return { ...holder, ...live }
  }
  const answer = { text: "the answer", usage: { outputTokens: 3 } }

  test("cancel, at the last commit: the whole answer and its usage are kept, and the run is cancelled", async () => {
    const { session, last } = await meeting([answer], "the answer", (other) => other.cancel("late"))
    expect(last).toMatchObject({ _tag: "RunCancelled", reason: "late" })
    expect(await said(session)).toEqual(["go", "the answer"])
    expect((await session.entries()).at(-1).partial).toBeUndefined()
    expect(await session.usage()).toEqual(answer.usage)
  })

  test("pause, at the last commit: the run completes", async () => {
    const { last } = await meeting([answer], "the answer", (other) => other.pause())
    expect(last).toMatchObject({ _tag: "RunCompleted", finishReason: "stop" })
  })

  test("steer, at the last commit: the run takes one more turn", async () => {
    const { session, all } = await meeting([answer, "and more"], "the answer", (other) => other.steer("more?"))
    expect(await said(session)).toEqual(["go", "the answer", "more?", "and more"])
    expect(all("RunCompleted")).toHaveLength(1)
  })

  test("steer, at the last commit of the last turn allowed: it is stored for the next run", async () => {
    const { session, last } = await meeting([answer], "the answer", (other) => other.steer("more?"), { maxTurns: 1 })
    expect([last._tag, await said(session)]).toEqual(["RunCompleted", ["go", "the answer", "more?"]])
  })

  test("cancel, at the commit of a call: the tool does not run", async () => {
    const pay = anyTool()
    const { last } = await meeting([call("pay")], '"pay"', (other) => other.cancel(), { tools: { pay } })
    expect([last._tag, pay.calls]).toEqual(["RunCancelled", []])
  })

  test("cancel, at the commit of a result: the result is kept", async () => {
    const tools = { pay: anyTool(() => "paid") }
    const { session, model } = await meeting([call("pay")], "paid", (other) => other.cancel(), { tools })
    expect(brief(await session.messages()).at(-1)).toBe('tool: pay="paid"')
    expect(model.requests).toHaveLength(1)
  })

  test("cancel, at the commit that asks for approval: nothing waits, and the call is known not to have run", async () => {
    const pay = anyTool(undefined, { needsApproval: true })
    const { session, last } = await meeting([call("pay")], '"pay"', (other) => other.cancel(), { tools: { pay } })
    expect([last._tag, await session.approvals()]).toEqual(["RunCancelled", []])
    expect((await session.runState()).openCalls).toEqual([])
    expect(brief(await session.messages()).at(-1)).toBe("tool: pay=denied")
  })
})

test("a signal that loses its slot to the last commit finds no run, and a steer is appended", async () => {
  for (const [send, answer] of [
    [(other) => other.cancel(), false],
    [(other) => other.steer("more?"), "appended"],
  ]) {
    const { join } = database()
    const wait = heldTool()
    const run = (await join([call("wait"), "done"], { tools: { wait } })).session.run("go")
    await wait.entered
    const other = await join()
    other.line.beforeAppend = () => (wait.finish(), run.done)
    expect(await send(other.session)).toBe(answer)
    expect((await other.session.runState()).status).toBe("completed")
  }
})

test("a cancel that comes while a result is being stored does not lose it", async () => {
  const wait = heldTool()
  const { session, line } = await alone([call("wait")], { tools: { wait } })
  const run = session.run("go")
  await wait.entered
  line.beforeAppend = async () => {
    wait.finish("paid")
    for (let turns = 0; turns < 5; turns++) await new Promise(setImmediate)
  }
  await session.cancel()
  expect((await run.done).status).toBe("cancelled")
  expect(brief(await session.messages()).at(-1)).toBe('tool: wait="paid"')
})

test("cancel interrupts the model's request", async () => {
  const [asked, stopped] = [Promise.withResolvers(), Promise.withResolvers()]
  const request = Effect.andThen(Effect.sync(asked.resolve), Effect.never)
  const { session } = await alone(() =>
    Effect.onInterrupt(request, () => Effect.sync(() => stopped.resolve("stopped"))),
  )
  session.run("go")
  await asked.promise
  await session.cancel()
  expect(await stopped.promise).toBe("stopped")
})

test("cancel reaches a run that was started just before it", async () => {
  const { session } = await alone([{ hang: true }])
  const run = session.run("go")
  expect(await session.cancel()).toBe(true)
  expect((await run.done).status).toBe("cancelled")
})

test("an abort signal cancels the run, and one that has aborted already stores nothing", async () => {
  const { session } = await alone([{ text: "par", hang: true }])
  const controller = new AbortController()
  const run = session.run("one", { signal: controller.signal })
  run.on("TextDelta", () => controller.abort("tab closed"))
  expect((await read(run)).last).toMatchObject({ _tag: "RunCancelled", reason: "tab closed" })
  expect((await read(session.run("two", { signal: controller.signal }))).tags).toBe("RunCancelled")
  expect(await said(session)).toEqual(["one", "par"])
})

test("resume has the model finish a cancelled answer, and then has nothing to do", async () => {
  const { session, model } = await alone([{ text: "Once ", hang: true }, "upon a time"])
  const run = session.run("a story")
  run.on("TextDelta", () => run.cancel())
  await run.done
  await session.resume().done
  expect(brief(model.requests[1].messages)).toEqual([
    "user: a story",
    "assistant: Once ",
    expect.stringMatching(/^user/),
  ])
  expect((await session.transcript()).entries).toHaveLength(3)
  await expect(session.resume().done).rejects.toMatchObject({ _tag: "NothingToResume" })
})

test("closing the client cancels its runs and waiters, ends its watchers, and frees the gate", async () => {
  const { join } = database()
  const { client, session } = await join([{ text: "par", hang: true }])
  const [first, second] = [session.run("one"), session.run("two")]
  const watching = read(session.watch())
  await seen(first, "TextDelta")
  await client.close()
  expect((await read(first)).last).toMatchObject({ _tag: "RunCancelled", reason: "client closed" })
  expect((await read(second)).tags).toBe("RunCancelled")
  expect((await watching).error).toBeUndefined()
  await expect(session.run("three").done).rejects.toMatchObject({ _tag: "ClientClosed" })

  const next = (await join(["fine"], {}, { gateWait: 0 })).session
  await next.run("four").done
  expect(await said(next)).toEqual(["one", "par", "four", "fine"])
})
