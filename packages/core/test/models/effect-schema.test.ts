import { fromUrl } from "@counterfoil/adapters/url"
import { connect, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { Schema } from "effect"
import { expect, test } from "vitest"
import { describe } from "../../src/agent/schema/ToolSchema.ts"

test("an Effect Schema is a function tool's inputSchema as it stands", async () => {
  const inputSchema = Schema.Struct({ on: Schema.Date })
  const year = tool({ inputSchema, execute: ({ on }) => on.getUTCFullYear() })
  const calls = [{ on: "2027-01-02T00:00:00Z" }, { on: 5 }].map((params) => ({ name: "year", params }))
  const model = scriptedModel([{ calls }, "Done."])
  await using client = await connect({ store: fromUrl("memory:"), agent: { model, tools: { year } } })
  await (await client.open()).run("Go.").done

  const [good, bad] = model.requests[1].messages.at(-1).content
  expect(good).toMatchObject({ result: 2027, isFailure: false })
  expect(bad).toMatchObject({ result: expect.stringContaining("on:"), isFailure: true })
  expect(await describe(inputSchema)).toMatchObject({ properties: { on: { type: "string" } }, required: ["on"] })
})
