import { fromUrl } from "@counterfoil/adapters/url"
import { connect } from "@counterfoil/core/promise"
import { Duration } from "effect"
import { expect, test } from "vitest"

const expire = async (olderThan) => {
  await using client = await connect({ store: fromUrl("memory:") })
  await client.open("s")
  const outcome = await client.expire({ olderThan }).catch((error) => error._tag)
  return [outcome, (await client.list()).sessions.length]
}

test.each([
  [new Date(0)],
  [{}],
  [{ day: 30 }],
  [{ months: 1 }],
  [{ days: "30" }],
  [30n],
  [null],
  [NaN],
  [-1],
  ["30"],
  [""],
  ["soon"],
  [[]],
  [true],
])("expire refuses %o as an age, and deletes nothing", async (olderThan) =>
  expect(await expire(olderThan)).toEqual(["InvalidInput", 1]),
)

test.each([[86_400_000], ["30 days"], [{ days: 30 }], [Duration.days(30)]])(
  "expire takes %o as an age",
  async (olderThan) => expect(await expire(olderThan)).toEqual([[], 1]),
)
