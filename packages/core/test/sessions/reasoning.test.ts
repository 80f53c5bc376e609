/** Signed reasoning goes back unchanged, only to its issuer, and only while all that came before it is unchanged. */
import { expect, it } from "vitest"
import { scriptedModel } from "../../src/testing/index.ts"
import { database, toolAgent } from "./database.ts"

const signed = (signature, text = " thinking\n") => ({ text, metadata: { acme: { signature } } })
const signaturesIn = ({ messages }) =>
  messages.flatMap(({ content }) => [content].flat().flatMap((part) => part.options?.acme?.signature ?? []))

/** Runs once in a new client, as after a restart, and gives the model's requests. */
const ask = async (db, replies, { input = "hi", provider = "acme", name = "one", ...agent } = {}) => {
  const model = scriptedModel(replies, { provider, name })
  const session = await (await db.connect({ agent: { ...toolAgent(), ...agent, model } })).open("s")
  await session.run(input).done
  return model.requests
}

const reply = (signature, text) => ({ reasoning: signed(signature, text), text: "answer" })
const call = (signature) => ({ reasoning: signed(signature), calls: [{ name: "look", params: {} }] })

it.each([" thinking\n", "", "\ud800"])("with the text %j, it is sent back as it came after a restart", async (text) => {
  const db = database()
  const [, live] = await ask(db, [call("A"), reply("B", text)])
  const [next] = await ask(db, ["ok"])
  expect(JSON.stringify(next.messages.slice(0, live.messages.length))).toBe(JSON.stringify(live.messages))
  expect(signaturesIn(next)).toEqual(["A", "B"])
  expect(next.messages.at(-2).content[0]).toMatchObject({ type: "reasoning", text })
})

it.each([
  ["provider", { provider: "other" }],
  ["model", { name: "two" }],
  ["system prompt", { system: "Be brief." }],
  ["set of tools", { tools: {} }],
])("another %s gets none of it, and its issuer gets it again", async (_, change) => {
  const db = database()
  await ask(db, [reply("A")])
  const [changed] = await ask(db, [reply("B")], change)
  expect(JSON.stringify(changed.messages)).not.toMatch(/thinking|signature/)
  expect((await ask(db, ["ok"])).map(signaturesIn)).toEqual([["A"]])
})

it("a signature on a call goes back to its provider, and to no other", async () => {
  const db = database()
  await ask(db, [{ calls: [{ name: "look", params: {}, metadata: signed("A").metadata }] }, "ok"])
  expect((await ask(db, ["ok"], { provider: "other" })).map(signaturesIn)).toEqual([[]])
  expect((await ask(db, ["ok"])).map(signaturesIn)).toEqual([["A"]])
})

it("what was signed over an ephemeral message holds for that run alone", async () => {
  const db = database()
  await ask(db, [reply("A")])
  const input = ["hi", { role: "user", content: "reminder", ephemeral: true }]
  expect((await ask(db, [call("B"), reply("C")], { input })).map(signaturesIn)).toEqual([["A"], ["A", "B"]])
  expect((await ask(db, [reply("D")], { input })).map(signaturesIn)).toEqual([["A"]])
  expect((await ask(db, [call("E"), "ok"])).map(signaturesIn)).toEqual([["A"], ["A", "E"]])
})

it("a compaction voids all that came before it, kept or not, and a branch from before it does not", async () => {
  const db = database()
  for (const signature of ["A", "B"]) await ask(db, [reply(signature)])
  const session = await (await db.connect()).get("s")
  const { leafId } = session
  await session.compact({ keepTurns: 1, summary: "S" })
  expect((await ask(db, [reply("C")])).map(signaturesIn)).toEqual([[]])
  expect((await ask(db, ["ok"])).map(signaturesIn)).toEqual([["C"]])
  await session.branch(leafId)
  await session.append("back")
  expect((await ask(db, ["ok"])).map(signaturesIn)).toEqual([["A", "B"]])
})
