import { connect, createSession, type Db, type Open, play, type Session, verify, warmUp } from "../harness/session.ts"
import { type Bench, deadline, describe, quantile, type Workload } from "../harness/workload.ts"
import { STORES } from "../report/names.ts"

/** A session starts with `seed` messages and is replaced after `turns` timed turns, so that it stays near `size`. */
const SIZES = [
  { size: 10, seed: 4, turns: 2 },
  { size: 100, seed: 88, turns: 5 },
  { size: 1000, seed: 976, turns: 15 },
]
const ROUNDS = 5
const SLICE = { ms: 120, turns: 20 }

/** One figure in the making. */
interface Cell {
  readonly metric: string
  readonly warm: boolean
  readonly seed: number
  readonly turns: number
  readonly samples: Array<number>
  session?: Session
  handle?: Open
  error?: string
}

async function sample(bench: Bench, db: Db, cell: Cell): Promise<void> {
  if (!cell.session || cell.samples.length % cell.turns === 0) {
    await cell.handle?.close?.()
    cell.session = await createSession(db, cell.seed)
    if (cell.warm) cell.handle = await db.open(cell.session.id)
    await play(bench, db, cell.session, cell.handle)
  }
  cell.samples.push(await play(bench, db, cell.session, cell.handle))
}

/** The time of one tool turn, by the length of the history behind it. */
export const turn: Workload = {
  caption: "Milliseconds a turn, by messages of history: median (p95).",
  stores: STORES,
  timed: true,
  lanes: 1,
  async *run(bench) {
    const db = await connect(bench)
    await warmUp(bench, db)
    const cells = SIZES.flatMap(({ size, seed, turns }) =>
      ["warm", "stateless"].map((mode): Cell => ({
        metric: `${mode} ${size}`,
        warm: mode === "warm",
        seed,
        turns,
        samples: [],
      })),
    )
    for (let round = 0; round < ROUNDS; round++) {
      for (const cell of cells) {
        yield
        const late = deadline(SLICE.ms * bench.budget)
        for (let i = 0; i < SLICE.turns * bench.budget && !late() && cell.error === undefined; i++) {
          await sample(bench, db, cell).catch((error) => (cell.error = describe(error)))
        }
      }
    }
    for (const { metric, samples, session, handle, ...cell } of cells) {
      yield
      await handle?.close?.()
      const error = cell.error ?? (session && (await verify(bench, db, session).then(() => undefined, describe)))
      if (error !== undefined) bench.report(metric, { error })
      else bench.report(metric, { value: quantile(samples, 0.5), p95: quantile(samples, 0.95), n: samples.length })
    }
    await db.close()
  },
}
