import { MESSAGES_PER_TURN, nextTurn, type Turn } from "../harness/script.ts"
import { connect, createSession, type Db, type Open, play, type Session, verify, warmUp } from "../harness/session.ts"
import { type Bench, repeat, timed, type Workload } from "../harness/workload.ts"
import { STORES } from "../report/names.ts"

const SESSIONS = 64
const TURNS = 3

interface Lane {
  readonly session: Session
  readonly handle: Open
  readonly turns: ReadonlyArray<Turn>
}

async function turnsPerSecond(bench: Bench, db: Db): Promise<number> {
  const lanes: Array<Lane> = []
  while (lanes.length < SESSIONS) {
    const session = await createSession(db, MESSAGES_PER_TURN)
    lanes.push({ session, handle: await db.open(session.id), turns: Array.from({ length: TURNS }, () => nextTurn()) })
  }
  const drive = async ({ session, handle, turns }: Lane): Promise<void> => {
    for (const turn of turns) await play(bench, db, session, handle, turn)
  }
  const { ms } = await timed(() => Promise.all(lanes.map(drive)))
  for (const { handle } of lanes) await handle.close?.()
  for (const { session } of lanes.slice(-1)) await verify(bench, db, session)
  return (SESSIONS * TURNS) / (ms / 1000)
}

/** Many short sessions at once, on one connection. */
export const throughput: Workload = {
  caption: `Turns a second over ${SESSIONS} sessions at once.`,
  stores: STORES,
  timed: true,
  lanes: 1,
  async *run(bench) {
    const db = await connect(bench)
    await warmUp(bench, db)
    yield* repeat(bench, { count: 7, ms: 2500 }, { "turns / s": () => turnsPerSecond(bench, db) })
    await db.close()
  },
}
