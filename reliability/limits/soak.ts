/** Many turns on many sessions through one client. The store is SQLite, so what is stored is not on the heap. */
import { counted, inMib, MIB, type Part } from "./Figure.ts"
import { levelsOff, liveBytes } from "./heap.ts"
import { leavesNothing } from "./leftovers.ts"
import { stall, takeTurn } from "./load.ts"

const TURNS_EACH = 10
const LANES = 25
const READINGS = 10
const STALLED_WATCHERS = 50

/** The part. */
export const soak: Part = (report, { small, folder }) => {
  const sessions = small ? 150 : 10_000
  // The cache must fill early in the run for the heap to level off within it.
  const settings = small ? { cacheBytes: MIB / 2 } : {}
  return leavesNothing(report, `sqlite:${folder}/db`, settings, async (client) => {
    const watchers: Array<Promise<unknown>> = []
    let [next, turns] = [0, 0]
    const lane = async (end: number): Promise<void> => {
      while (next < end) {
        const index = next++
        for (let turn = 1; turn <= TURNS_EACH; turn++) {
          // The last turn goes to an older session, which the cache has often dropped.
          const session = await client.open(`session-${turn < TURNS_EACH ? index : Math.floor(index / 2)}`)
          if (turn === 1 && index < STALLED_WATCHERS) watchers.push(stall(session.watch({ from: "now" })))
          await takeTurn(session, turns++)
        }
      }
    }

    const readings: Array<number> = []
    while (readings.length < READINGS) {
      const end = (sessions * (readings.length + 1)) / READINGS
      await Promise.all(Array.from({ length: LANES }, () => lane(end)))
      readings.push(await liveBytes())
    }
    await Promise.all(watchers)
    const load = `${counted(turns)} turns on ${counted(sessions)} sessions, with ${watchers.length} watchers stalled`
    const value = `${readings.map((bytes) => inMib(bytes).replace(" MiB", "")).join(", ")} MiB`
    report({ name: `live heap at each tenth of ${load}`, value, ok: levelsOff(readings) })
  })
}
