import { expect, test } from "vitest"
import { alone, anyTool, brief, call, read, said } from "./rig.ts"

const outcomeOf = (promise) =>
  promise.then(
    (value) => ({ value }),
    ({ _tag }) => ({ error: _tag }),
  )

const history = ["q".repeat(400), { role: "assistant", content: "a".repeat(400) }]

/** The two places from which an application is called within a run. Each plays a run that calls `act` there. */
const places = {
  "a tool": async (act) => {
    let outcome
    const inside = anyTool(async () => void (outcome = await outcomeOf(act(rig))))
    const rig = await alone(({ index }) => (index === 0 ? call("inside") : "done"), { tools: { inside } })
    await rig.session.append(history)
    return { ...rig, state: await rig.session.run("go").done, outcome }
  },
  "the publisher": async (act) => {
    let outcome
    const publisher = async ({ _tag }) => _tag === "SessionCompacted" && (outcome = await outcomeOf(act(rig)))
    const rig = await alone(() => "done", { compaction: { maxTokens: 100 } }, { publisher })
    await rig.session.append(history)
    return { ...rig, state: await rig.session.run("go").done, outcome }
  },
}

for (const [place, from] of Object.entries(places)) {
  test.each([
    ["run", ({ session }) => session.run("more").done],
    ["run on another handle", async ({ client }) => (await client.open("s")).run("more").done],
    ["resume", ({ session }) => session.resume().done],
    ["compact", ({ session }) => session.compact()],
    ["delete", ({ client }) => client.delete("s")],
  ])(`from ${place}, %s fails at once, and the run goes on`, async (_, act) => {
    expect(await from(act)).toMatchObject({ outcome: { error: "WouldDeadlock" }, state: { status: "completed" } })
  })

  test(`from ${place}, append joins the run, and the model gets it`, async () => {
    const { session, model, outcome } = await from(({ session }) =>
      session.append([{ kind: "note", data: 1 }, "aside"]),
    )
    expect(await session.entries()).toEqual(expect.arrayContaining(outcome.value.entries))
    expect(outcome.value.entries).toHaveLength(2)
    expect(brief(model.requests.at(-1).messages).at(-1)).toBe("user: aside")
  })

  test(`from ${place}, reads and fork work`, async () => {
    const { outcome } = await from(async ({ session }) => {
      const child = await session.fork()
      return [
        (await session.runState()).status,
        await said(session),
        await said(child),
        (await child.run("x").done).text,
      ]
    })
    expect(outcome.value).toEqual(["running", expect.arrayContaining(["go"]), outcome.value[1], "done"])
  })

  test(`from ${place}, cancel and steer reach the run`, async () => {
    expect((await from(({ session }) => session.cancel())).state.status).toBe("cancelled")
    expect(await said((await from(({ session }) => session.steer("in blue"))).session)).toContain("in blue")
  })
}

test("a tool can run another session", async () => {
  const { outcome } = await places["a tool"](async ({ client }) => (await client.open("helper")).run("help").done)
  expect(outcome.value.text).toBe("done")
})

test("a handler is outside the run, so a run that it starts waits its turn", async () => {
  const note = anyTool(() => session.append("a note").then(() => "noted"))
  const { session } = await alone([call("note"), "one", "two"], { tools: { note } })
  const next = Promise.withResolvers()
  const run = session.run("go")
  run.on("MessageCompleted", ({ role }) => role === "user" && next.resolve(read(session.run("next"))))
  expect((await next.promise).last).toMatchObject({ _tag: "RunCompleted" })
})
