/** A worker process. It works until its input closes, and prints what it is promised as JSON Lines. */
import { flushCompileCache } from "node:module"
import { setTimeout as sleep } from "node:timers/promises"
import { fromUrl } from "@counterfoil/adapters/url"
import { type Client, connect, StoreError } from "@counterfoil/core/promise"
import { Store } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Actor } from "./Actor.ts"
import { dice } from "./dice.ts"
import type { Orders } from "./Worker.ts"

const { url, name, seed, sessions, lanes, thinkMs, recordBytes, settings }: Orders = JSON.parse(process.argv[2] ?? "")
const roll = dice(`${seed}/${name}`)
const actor = new Actor(name, roll, thinkMs, (said) => process.stdout.write(`${JSON.stringify(said)}\n`))

const store = Layer.effect(
  Store,
  Effect.map(Store, (real) => ({ ...real, maxRecordBytes: recordBytes ?? real.maxRecordBytes })),
).pipe(Layer.provide(fromUrl(url)))

/** Connecting fails fast by design, and a worker may start in the middle of an outage. */
const connected = (): Promise<Client> =>
  connect({ ...settings, store }).catch((error: unknown) => {
    if (!(error instanceof StoreError) || !["Unavailable", "Throttled"].includes(error.reason)) throw error
    return sleep(100).then(connected)
  })

const client = await connected()
// Node writes its compile cache on exit, which a killed process never reaches.
flushCompileCache()

const agents = new Map(sessions.map((id) => [id, actor.agent(id)]))
const shared = sessions.length > lanes
process.stdin.resume()

const lane = async (index: number): Promise<void> => {
  while (!process.stdin.readableEnded) {
    const id = sessions[shared ? Math.floor(roll() * sessions.length) : index] ?? ""
    try {
      const session = await client.open(id, { agent: agents.get(id) })
      await (shared ? actor.anything(session) : actor.turn(session))
    } catch (error) {
      actor.failed(id, error)
    }
  }
}

await Promise.all(Array.from({ length: lanes }, (_, index) => lane(index)))
await client.close()
