import { fromUrl } from "@counterfoil/adapters/url"
import { connect, tool } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"
import { expect, test } from "vitest"
import { z } from "zod"

test("a tool that awaits the end of its own run is refused at once, and others still get it", async () => {
  const model = scriptedModel([{ calls: [{ name: "wait", params: {} }] }, "Done."])
  const wait = tool({ inputSchema: z.object({}), execute: () => run.done.catch((error) => error._tag) })
  await using client = await connect({ store: fromUrl("memory:"), agent: { model, tools: { wait } } })
  const run = (await client.open()).run("Go.")
  expect(await run.done).toMatchObject({ status: "completed" })
  expect(model.requests[1].messages.at(-1).content[0].result).toBe("WouldDeadlock")
})
