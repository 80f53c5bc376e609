/** The process that `startWorker` starts: one driver, stepping through one workload. */
import type { Driver } from "../contract.ts"
import { ABORTED } from "../report/names.ts"
import type { Result } from "../report/run.ts"
import { workloads } from "../workloads/all.ts"
import { ask, jobText, send } from "./parent.ts"
import type { WorkerJob, WorkerMessage } from "./workers.ts"
import { describe } from "./workload.ts"

const { workload, ...job }: WorkerJob = JSON.parse(jobText)
const pause = (): Promise<unknown> => ask({ type: "paused" } satisfies WorkerMessage)
const report = (metric: string, result: Result): void =>
  void send({ type: "result", metric, result } satisfies WorkerMessage)

process.on("unhandledRejection", (error) => report("unhandled rejection", { error: describe(error) }))

try {
  const driver: Driver<unknown> = await import(job.driverUrl)
  if (driver.stores.includes(job.target.store)) {
    await pause()
    await driver.setup?.(job.target)
    for await (const _ of workloads[workload].run({ ...job, driver, report })) await pause()
  }
} catch (error) {
  console.error(error)
  report(ABORTED, { error: describe(error) })
}
await send({ type: "done" } satisfies WorkerMessage)
// A library may leave timers or sockets behind.
process.exit(0)
