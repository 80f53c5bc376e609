import { describe, expect, test } from "vitest"
import { alone, brief, call, database, heldTool, read, replay, said, seen } from "./rig.ts"

const echo = ({ messages }) => `re ${messages.at(-1).content[0].text}`

describe("admission", () => {
  test.each([
    ["empty text", "", /empty/],
    ["blank text", " \r\n", /empty/],
    ["an empty list", [], /empty/],
    ["only a custom entry", { kind: "note", data: 1 }, /empty/],
    ["too much text", "x".repeat(2000), /larger than the limit of 1000 bytes/],
    ["too many bytes in few characters", "€".repeat(400), /larger than the limit/],
    ["too much in all", Array(5).fill("x".repeat(300)), /larger than the limit/],
    ["nothing", undefined, /must be a string/],
    ["a number", 7, /must be a string/],
    ["an unknown role", { role: "robot", content: "hi" }, /malformed/],
    ["a misspelt mark", { role: "user", content: "hi", ephemerl: true }, /ephemerl/],
    ["a Date", ["hi", { kind: "note", data: { at: new Date() } }], /input\[1\]\.data\.at is a Date/],
    ["what the application refuses", "forbidden", /^no such talk in s$/],
  ])("%s is rejected: nothing is stored and the model is not called", async (_, input, reason) => {
    const admit = async ([message], id) =>
      message.content[0].text === "forbidden" ? `no such talk in ${id}` : undefined
    const { session, model, line } = await alone(["fine"], { admit }, { maxInputBytes: 1000 })
    const { events, error } = await read(session.run(input))
    expect(events).toMatchObject([
      { _tag: "InputRejected", reason: expect.stringMatching(reason) },
      { _tag: "RunFailed", errorKind: "InputRejected" },
    ])
    expect(error._tag).toBe("InputRejected")
    expect([line.appends, model.requests]).toEqual([[], []])
    expect((await session.run("hello").done).text).toBe("fine")
  })

  test("a check that throws lets nothing in", async () => {
    const { session, line } = await alone([], { admit: () => Promise.reject(new Error("moderation is down")) })
    await expect(session.run("hi").done).rejects.toMatchObject({
      _tag: "AgentError",
      message: expect.stringContaining("moderation is down"),
    })
    expect(line.appends).toEqual([])
  })

  test("a steer passes the same checks", async () => {
    const { session, line } = await alone([], { admit: () => "no" })
    for (const input of ["hi", "", { role: "assistant", content: "hi" }]) {
      await expect(session.steer(input)).rejects.toMatchObject({ _tag: "InputRejected" })
    }
    expect(line.appends).toEqual([])
  })

  test("input is copied when run is called", async () => {
    const { session } = await alone(echo)
    const input = { role: "user", content: "before" }
    const run = session.run(input)
    input.content = "after"
    expect((await run.done).text).toBe("re before")
  })

  test("a session without an agent refuses to run", async () => {
    const { session, line } = await alone([], {}, { agent: undefined })
    const { tags, error } = await read(session.run("hi"))
    expect([tags, error._tag, line.appends]).toEqual(["RunFailed", "NoAgent", []])
  })
})

describe("waiters", () => {
  test("runs are served in the order of the calls, across handles, and each sees those before it", async () => {
    const { client, session, model } = await alone(echo)
    const handles = [session, await client.open("s")]
    const inputs = Array.from({ length: 12 }, (_, index) => `m${index}`)
    await Promise.all(inputs.map((input, index) => handles[index % 2].run(input).done))
    expect(await said(session)).toEqual(inputs.flatMap((input) => [input, `re ${input}`]))
    expect(model.requests.map(({ messages }) => messages.length)).toEqual(inputs.map((_, index) => 2 * index + 1))
  })

  test("runs and appends are served in the order of the calls", async () => {
    const { session } = await alone(echo)
    await Promise.all([session.run("a").done, session.append("b"), session.run("c").done])
    expect(await said(session)).toEqual(["a", "re a", "b", "c", "re c"])
  })

  test("runs are served in the order of the calls when the first one's check is slower", async () => {
    const admit = async ([message]) => {
      for (let turns = message.content[0].text === "a" ? 20 : 0; turns > 0; turns--) await new Promise(setImmediate)
    }
    const { session } = await alone(echo, { admit })
    await Promise.all([session.run("a").done, session.run("b").done])
    expect(await said(session)).toEqual(["a", "re a", "b", "re b"])
  })

  test("one that is cancelled stores nothing, and holds up nobody", async () => {
    const wait = heldTool()
    const { session } = await alone([call("wait"), "one", "three"], { tools: { wait } })
    const [, second, third] = ["1", "2", "3"].map((input) => session.run(input))
    await wait.entered
    second.cancel("changed my mind")
    expect((await read(second)).events).toMatchObject([{ _tag: "RunCancelled", reason: "changed my mind" }])
    wait.finish()
    await third.done
    expect((await session.runs()).map(({ inputPreview }) => inputPreview)).toEqual(["3", "1"])
  })

  test("one that times out stores nothing, and leaves the holder alone", async () => {
    const wait = heldTool()
    const { session } = await alone([call("wait"), "one"], { tools: { wait } }, { gateWait: 10 })
    const first = session.run("1")
    await wait.entered
    await expect(session.run("2").done).rejects.toMatchObject({ _tag: "SessionGateTimeout" })
    await expect(session.append("3")).rejects.toMatchObject({ _tag: "SessionGateTimeout" })
    wait.finish("ok")
    await first.done
    expect(brief(await session.messages())).toEqual([
      "user: 1",
      "assistant: wait()",
      'tool: wait="ok"',
      "assistant: one",
    ])
  })
})

describe("a key", () => {
  test("attaches a repeat to the run: during it, from another connection, after it and after a restart", async () => {
    const { join } = database()
    const wait = heldTool()
    const a = await join([call("wait"), "done"], { tools: { wait } })
    const b = await join()
    const send = ({ session }) => read(session.run("hi", { key: "k" }))
    const during = [send(a), send(a)]
    await wait.entered
    during.push(send(a), send(b))
    wait.finish()
    const reads = [...(await Promise.all(during)), await send(a)]
    await a.client.close()
    reads.push(await send(await join()))
    const { items } = await replay(b.session)
    expect(items.at(-1).event._tag).toBe("RunCompleted")
    for (const one of reads) expect(one.items.filter(({ event }) => !("delta" in event))).toEqual(items)
    expect([a.model.requests.length, b.model.requests.length, wait.calls.length]).toEqual([2, 0, 1])
  })

  test("sent by two connections at once makes one run", async () => {
    const { join } = database()
    const both = [await join(["from a"]), await join(["from b"])]
    const [one, other] = await Promise.all(both.map(({ session }) => session.run("hi", { key: "k" }).done))
    expect(one).toEqual(other)
    expect(await said(both[0].session)).toEqual(["hi", one.text])
  })

  test("with other input is an error", async () => {
    const { session } = await alone(echo)
    await session.run("hi", { key: "k" }).done
    await expect(session.run("bye", { key: "k" }).done).rejects.toMatchObject({ _tag: "KeyConflict" })
    expect(await said(session)).toEqual(["hi", "re hi"])
  })

  test("a repeat attaches even if the check would now refuse", async () => {
    let quota = 1
    const { session } = await alone(echo, { admit: () => (quota-- > 0 ? undefined : "out of quota") })
    const first = await session.run("hi", { key: "k" }).done
    expect(await session.run("hi", { key: "k" }).done).toEqual(first)
  })

  test("of a run that failed gives that failure again", async () => {
    const { session, model } = await alone([{ fail: "refusal" }])
    const first = await read(session.run("hi", { key: "k" }))
    const again = await read(session.run("hi", { key: "k" }))
    expect(again.events).toEqual(first.events)
    expect(again.error).toMatchObject({ _tag: "AttachedRunFailed", errorKind: "ModelError" })
    expect(model.requests).toHaveLength(1)
  })

  test("is remembered for the last 16 runs", async () => {
    const { join } = database()
    const { session } = await join(echo)
    const ids = []
    for (let index = 0; index < 17; index++) ids.push((await session.run("hi", { key: `k${index}` }).done).runId)
    const later = (await join(echo)).session
    expect((await later.run("hi", { key: "k1" }).done).runId).toBe(ids[1])
    expect(ids).not.toContain((await later.run("hi", { key: "k0" }).done).runId)
  })

  test("lets the repeat cancel the run", async () => {
    const { session } = await alone([{ text: "par", hang: true }])
    const first = session.run("hi", { key: "k" })
    await seen(first, "TextDelta")
    const repeat = session.run("hi", { key: "k" })
    await seen(repeat, "TextDelta")
    repeat.cancel("stop")
    expect(await repeat.done).toMatchObject({ status: "cancelled", text: "par" })
    expect((await first.done).status).toBe("cancelled")
  })

  test.each(["", 7, "k".repeat(257)])("that cannot be used is refused", async (key) => {
    const { session } = await alone(echo)
    await expect(session.run("hi", { key }).done).rejects.toMatchObject({ _tag: "InvalidInput" })
  })
})
