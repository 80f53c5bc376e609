import { connect, createSession, verify } from "../harness/session.ts"
import { repeat, timed, type Workload } from "../harness/workload.ts"
import { STORES } from "../report/names.ts"

/** The time to copy a long session. */
export const fork: Workload = {
  caption: "Milliseconds to fork a session.",
  stores: STORES,
  timed: true,
  lanes: 1,
  async *run(bench) {
    const db = await connect(bench)
    const { id, history } = await createSession(db, 1000)
    const handle = await db.open(id)
    const copy = handle.fork?.bind(handle)
    if (copy) {
      const measure = async (): Promise<number> => {
        const { value, ms } = await timed(copy)
        await verify(bench, db, { id: value, history })
        return ms
      }
      yield* repeat(bench, { count: 9, ms: 1200 }, { "1000 messages": measure })
    }
    await handle.close?.()
    await db.close()
  },
}
