/** Gives each peer a process of its own, and shares the machine out among them. */
import { fork } from "node:child_process"
import { join } from "node:path"
import { dummyAwsEnvironment } from "../../servers/dynamodb.ts"
import type { Target } from "../contract.ts"
import { ABORTED, type WorkloadName } from "../report/names.ts"
import type { Result, Row } from "../report/run.ts"

/** What a worker's process is started with. */
export interface WorkerJob {
  readonly peer: string
  readonly driverUrl: string
  readonly target: Target
  readonly workload: WorkloadName
  readonly budget: number
}

/** What a worker's process tells the harness. */
export type WorkerMessage =
  | { readonly type: "paused" | "done" }
  | { readonly type: "result"; readonly metric: string; readonly result: Result }

/** Lets a worker run to its next pause. Resolves to false once it has ended. */
type Step = () => Promise<boolean>

/** Long enough to wait out the lease of a killed process. */
const STEP_LIMIT_MS = 90_000

/** No library may report home, or look for real AWS credentials. */
const OFFLINE = {
  MASTRA_TELEMETRY_DISABLED: "1",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  DO_NOT_TRACK: "1",
  ...dummyAwsEnvironment,
}

async function startWorker(job: WorkerJob, scratch: string, rows: Array<Row>): Promise<Step> {
  const child = fork(new URL("worker-process.ts", import.meta.url), [JSON.stringify(job)], {
    stdio: process.env.BENCH_DEBUG ? ["ignore", 2, 2, "ipc"] : "ignore",
    // A run starts hundreds of processes, and loading the libraries is never part of a figure.
    env: { ...process.env, ...OFFLINE, NODE_COMPILE_CACHE: join(scratch, "compile-cache") },
  })
  const record = (metric: string, result: Result): void =>
    void rows.push({ workload: job.workload, store: job.target.store, peer: job.peer, metric, ...result })
  const limitMs = STEP_LIMIT_MS * Math.max(1, job.budget)
  let rest = Promise.withResolvers<boolean>()
  let done = false
  let ended = false

  child.on("message", (message: WorkerMessage) => {
    if (message.type === "result") record(message.metric, message.result)
    else if (message.type === "paused") rest.resolve(true)
    else done = true
  })
  child.on("close", () => {
    const cause = child.killed ? `a step took over ${limitMs / 1000} s` : "the process crashed (see BENCH_DEBUG=1)"
    if (!done) record(ABORTED, { error: cause })
    ended = true
    rest.resolve(false)
  })
  function untilRest(): Promise<boolean> {
    const timer = setTimeout(() => child.kill("SIGKILL"), limitMs)
    return rest.promise.finally(() => clearTimeout(timer))
  }

  await untilRest()
  return async () => {
    if (ended) return false
    rest = Promise.withResolvers()
    // If the process has just died, `close` reports it.
    child.send("step", () => {})
    return untilRest()
  }
}

/** Runs the jobs to their ends, a step at a time in rotation, with at most `lanes` of them working at once. */
export async function runWorkers(jobs: ReadonlyArray<WorkerJob>, lanes: number, scratch: string): Promise<Array<Row>> {
  const rows: Array<Row> = []
  const queue = await Promise.all(jobs.map((job) => startWorker(job, scratch, rows)))
  async function lane(): Promise<void> {
    for (let step = queue.shift(); step; step = queue.shift()) if (await step()) queue.push(step)
  }
  await Promise.all(Array.from({ length: lanes }, lane))
  return rows
}
