/** No fiber, timer or connection outlives its client, on any database. */
import { setImmediate, setTimeout as sleep } from "node:timers/promises"
import { fromUrl } from "@counterfoil/adapters/url"
import type { SettingsOptions } from "@counterfoil/core"
import { type Client, connect } from "@counterfoil/core/promise"
import { dummyAwsEnvironment, startDynalite, tableUrl } from "../../servers/dynamodb.ts"
import { databaseUrl, startReplicaSet } from "../../servers/mongodb.ts"
import { hasMongodb } from "../../servers/stores.ts"
import { type Census, census, countFibers, descriptors } from "./census.ts"
import type { Part, Report } from "./Figure.ts"
import { agent, stall, takeTurn } from "./load.ts"

const since = (before: Census): Census => {
  const now = census()
  return {
    fibers: now.fibers - before.fibers,
    timers: now.timers - before.timers,
    connections: now.connections - before.connections,
  }
}

const shown = ({ fibers, timers, connections }: Census): string =>
  `${fibers} fibers, ${timers} timers, ${connections} connections`

/** A socket's descriptor closes a moment after the socket. */
const SETTLE_MS = 10

/** Connects, does the work, and closes while a run hangs, another waits behind it, and their readers are stalled. */
export const leavesNothing = async (
  report: Report,
  url: string,
  settings: SettingsOptions,
  work: (client: Client) => Promise<void>,
): Promise<void> => {
  const before = census()
  const client = await connect({ ...settings, store: fromUrl(url), agent, telemetry: countFibers })
  await work(client)
  const session = await client.open("busy")
  const readers = [await stall(session.run("Hang.")), await stall(session.watch())]
  const waiting = session.run("Hang.")
  const reading = session.watch({ from: "now" })[Symbol.asyncIterator]().next()
  const open = since(before)
  await client.close()
  await Promise.allSettled([waiting.done, reading])
  await setImmediate()
  const { fibers, timers } = since(before)
  for (let tries = 0; tries < 100 && descriptors() > before.connections; tries++) await sleep(SETTLE_MS)
  const left = { fibers, timers, connections: descriptors() - before.connections }
  report({
    name: `left after closing a client on ${url.split(":")[0]}`,
    value: `${shown(left)} (of ${shown(open)}, with ${readers.length} stalled readers still held)`,
    // A census that saw nothing while the client was open would prove nothing.
    ok: Object.values(left).every((count) => count <= 0) && Object.values(open).every((count) => count > 0),
  })
}

/** The part. SQLite is covered by the soak. */
export const leftovers: Part = async (report, { small }) => {
  Object.assign(process.env, dummyAwsEnvironment)
  const work = async (client: Client): Promise<void> => {
    const lane = async (id: number): Promise<void> => {
      for (let turn = 0; turn < (small ? 2 : 50); turn++) await takeTurn(await client.open(`lane-${id}`), id + turn)
    }
    await Promise.all(Array.from({ length: 7 }, (_, id) => lane(id)))
  }
  const dynalite = await startDynalite()
  await leavesNothing(report, tableUrl(dynalite.url, "limits"), {}, work).finally(dynalite.stop)
  if (!hasMongodb) return
  const set = await startReplicaSet()
  await leavesNothing(report, databaseUrl(set.url, "limits"), {}, work).finally(set.stop)
}
