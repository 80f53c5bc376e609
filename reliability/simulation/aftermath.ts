/** What is checked once the faults have stopped. */
import { isDeepStrictEqual } from "node:util"
import { Session } from "@counterfoil/core"
import * as Effect from "effect/Effect"
import type { Ledger } from "./Ledger.ts"
import type { Landed } from "./Model.ts"
import { perform } from "./perform.ts"
import { entries, watchUntil } from "./reading.ts"
import { play } from "./running.ts"
import type { Act, Scene } from "./Scene.ts"

/** Every id takes a turn, on a worker that has lived through the faults, and then reads back whole on a new one. */
export const lastTurn: Act = Effect.fnUntraced(function* (scene, worker, sessionId) {
  const handle = yield* scene.open(worker, sessionId)
  const sent = scene.model.texts.make()
  const request = { input: sent.text }
  if (scene.world.dice.chance(0.2)) {
    const watcher = scene.anyWorker()
    watcher.spawn(
      Effect.flatMap(scene.open(watcher, sessionId), (own) => (own ? watchUntil(watcher, own, sent) : Effect.void)),
    )
  }
  const status = handle && (yield* play(scene, worker, handle, { name: "last turn", request }))
  if (status !== "completed") return scene.world.fail("liveness", sessionId, "It cannot take a turn.")
  const reader = scene.boot()
  reader.spawn(
    Effect.flatMap(scene.open(reader, sessionId), (cold) => (cold ? entries(scene, reader, cold) : Effect.void)),
  )
})

/** The one limit: a write that races a delete stays behind if it lands late, or loses its writer before the check. */
const limitFor = ({ step, late, op }: Landed, ledger: Ledger): string | undefined => {
  if (step < ledger.doomedStep) return undefined
  if (late) return "landed late"
  if (op.caller.dead && op.busy) return "its writer died"
  return op.cutOffStep >= step ? "its writer lost the store" : undefined
}

/** Checks that no deleted log has records, but for those of the one limit, which it counts. */
export const checkDeleted = ({ model, world }: Scene): void => {
  for (const ledger of model.ledgers.values()) {
    if (!ledger.doomed) continue
    if (ledger.goneStep === Infinity) ledger.fail("delete-means-gone", "An interrupted delete was never finished.")
    const limits = model.records(ledger.log).map((record) => {
      const limit = limitFor(record, ledger)
      if (limit !== undefined) return limit
      return ledger.fail("delete-means-gone", `Record ${record.seq} from ${record.op.label} outlives its session.`)
    })
    world.count("checked: deleted logs")
    if (limits[0] !== undefined) world.count(`deleted log with a write left behind: ${limits[0]}`)
  }
}

/**
 * Damages a log as a database that forgot a write would: a record goes missing, or the rival that it beat takes its
 * slot. Reading must then fail, unless the history is the same.
 */
export const readDamaged = (scene: Scene): void => {
  const { model, world } = scene
  const { dice } = world
  const isInner = ({ log, seq }: { log: string; seq: number }): boolean =>
    model.ledgers.get(log)?.doomed === false && seq < model.records(log).length - 1
  const rival = dice.pick(model.rivals.filter(isInner))
  const ledger = model.ledgers.get(rival?.log ?? "") ?? model.ledgerOf("a")
  const slots = model.logs.get(ledger?.log ?? "") ?? []
  const record = slots[rival?.seq ?? dice.below(slots.length - 1)]
  if (ledger === undefined || record === undefined) return
  slots[record.seq] = rival && { ...record, data: rival.data }
  const fault = rival === undefined ? "record lost" : "record replaced by its rival"
  world.count(`fault: ${fault}`)
  world.note(ledger.sessionId, () => `${fault} at slot ${record.seq}`)

  const reader = scene.boot()
  const { sessionId } = ledger
  reader.spawn(
    perform(
      reader,
      { name: "read a damaged log", sessionId, ledger },
      Effect.fnUntraced(function* () {
        const session = yield* Session.get({ id: sessionId })
        if (isDeepStrictEqual(session && (yield* session.entries()), ledger.entries)) return
        ledger.fail("all-or-nothing", "A damaged log reads as another history.")
      }),
    ),
  )
}
