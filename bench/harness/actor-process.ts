/** The process that `startActor` starts. */
import type { Driver } from "../contract.ts"
import type { ActorJob } from "./actors.ts"
import { ask, jobText, send } from "./parent.ts"
import { makeTurn, script } from "./script.ts"
import { attempt, withHandle } from "./session.ts"
import { describe } from "./workload.ts"

async function act({
  driverUrl,
  target,
  id,
  turnId,
  options,
  diesAtToolResult,
}: ActorJob): Promise<string | undefined> {
  const driver: Driver<unknown> = await import(driverUrl)
  const db = await driver.connect(target, script)
  const error = await withHandle(db, id, async (handle) => {
    await ask({})
    return attempt(handle, makeTurn(turnId, options), () => diesAtToolResult && process.kill(process.pid, "SIGKILL"))
  })
  await db.close()
  return error
}

await send({ error: await act(JSON.parse(jobText)).catch(describe) })
process.exit(0)
