/** One trial: load and faults on one target, and then the evidence. */
import { setTimeout as sleep } from "node:timers/promises"
import { waitFor } from "../../servers/process.ts"
import { dice } from "./dice.ts"
import { type Evidence, type Said, STEADY } from "./evidence.ts"
import { inspect } from "./inspect.ts"
import type { Target } from "./targets.ts"
import { type Orders, Worker } from "./Worker.ts"

/** How much to do. */
export interface Plan {
  readonly seed: string
  readonly kills: number
  readonly failovers: number
}

/** The evidence, and counts of what was done to get it. */
export interface Outcome extends Evidence {
  readonly counts: Readonly<Record<string, number>>
}

/** Short, so that a session is taken over many times in a trial. No promise depends on the lease's length. */
const settings = { lease: 400, gateWait: 2000 }
const FREEZE_MS = 2.5 * settings.lease
const FREEZE_EVERY = 4
/** How many workers are on their way to being killed at any time. */
const VICTIMS = 4

const named = (prefix: string, count: number): Array<string> =>
  Array.from({ length: count }, (_, index) => `${prefix}-${index}`)

const shared = named("shared", 8)
const own = named(STEADY, 3)

const tally = ({ said, found }: Evidence): Record<string, number> => {
  const events = found.flatMap((session) => session.events)
  return {
    "runs stored": events.filter(({ _tag }) => _tag === "RunStarted").length,
    "runs taken over": events.filter((event) => event._tag === "RunFailed" && event.errorKind === "Abandoned").length,
    "holders fenced": said.filter((line) => line.type === "error" && line.kind === "Abandoned").length,
    compactions: events.filter(({ _tag }) => _tag === "CompactionCompleted").length,
    "receipts checked": said.filter(({ type }) => type === "receipt").length,
    "prompts checked": said.filter(({ type }) => type === "prompt").length,
  }
}

/**
 * Victims come and go on the shared sessions, beside a rival that stays, so that a frozen holder always has someone to
 * lose its session to. The steady worker shows what a well process on default settings sees of the database's faults.
 */
export const trial = async (target: Target, { seed, kills, failovers }: Plan): Promise<Outcome> => {
  const said: Array<Said> = []
  const counts: Record<string, number> = { kills: 0, "kills inside a run": 0, freezes: 0 }
  const count = (name: string, amount = 1): void => void (counts[name] = (counts[name] ?? 0) + amount)
  const alive = new Set<Worker>()
  const hire = (orders: Omit<Orders, "url" | "seed">): Worker => {
    const worker = new Worker({ ...orders, url: target.url, seed }, said)
    alive.add(worker)
    return worker
  }
  const steady = hire({ name: STEADY, sessions: own, lanes: own.length, thinkMs: 300 })
  const rival = hire({ name: "rival", sessions: shared, lanes: 3, thinkMs: 100, settings })

  let hired = 0
  let halted = false
  const killVictims = async (): Promise<void> => {
    while (!halted && hired < kills) {
      const index = hired++
      const roll = dice(`${seed}/fate/${index}`)
      const recordBytes = roll() < 0.5 ? 4096 : undefined
      const victim = hire({ name: `victim-${index}`, sessions: shared, lanes: 3, thinkMs: 10, recordBytes, settings })
      const work = async (): Promise<void> => {
        for (let receipts = 1 + Math.floor(roll() * 8); receipts > 0; receipts--) await victim.next("receipt")
        await sleep(roll() * 15)
      }
      await work()
      if (index % FREEZE_EVERY === 0) {
        await victim.freeze(FREEZE_MS)
        count("freezes")
        await work()
      }
      await victim.kill()
      alive.delete(victim)
      count("kills")
      if (victim.running.size > 0) count("kills inside a run")
    }
  }

  const failOver = async (): Promise<void> => {
    for (let index = 0; target.failover !== undefined && !halted && index < failovers; index++) {
      // Spread over the kills.
      while (!halted && hired < (kills * index) / failovers) await sleep(100)
      let inFlight: Array<string> = []
      await target.failover(index % 2 === 0 ? "kill" : "step down", async () => {
        await steady.next("started")
        inFlight = [...steady.running]
      })
      const ended = async (): Promise<true | undefined> => inFlight.every((id) => !steady.running.has(id)) || undefined
      await waitFor("the runs that were in flight during a failover to end", ended)
      count("failovers")
      count("steady runs in flight at a failover", inFlight.length)
    }
  }

  try {
    await steady.next("receipt")
    await Promise.all([failOver(), ...Array.from({ length: VICTIMS }, killVictims)])
    await Promise.all([steady.finish(), rival.finish()])
  } catch (error) {
    // A worker that hangs or dies by itself is a finding, and the store may show why.
    said.push({ type: "error", worker: "the trial", session: "any session", kind: "a halt", message: String(error) })
    halted = true
    await Promise.all([...alive].map((worker) => worker.kill()))
  }
  const faults = (await target.calm?.()) ?? {}
  const evidence = { said, found: await inspect(target.directUrl ?? target.url, [...shared, ...own], said) }
  return { ...evidence, counts: { ...counts, ...faults, ...tally(evidence) } }
}
