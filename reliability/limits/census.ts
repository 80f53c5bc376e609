/** Counts what a client could leave behind. */
import { readdirSync } from "node:fs"
import { queryObjects } from "node:v8"
import * as Layer from "effect/Layer"
import * as Metric from "effect/Metric"

let fibers = 0

/** Give it to `connect` as `telemetry`, and every fiber of that client is counted. */
export const countFibers: Layer.Layer<never> = Layer.succeed(Metric.FiberRuntimeMetrics, {
  recordFiberStart: () => void (fibers += 1),
  recordFiberEnd: () => void (fibers -= 1),
})

const sample = setTimeout(() => {})
clearTimeout(sample)

/** How many files and sockets this process has open. */
export const descriptors = (): number => readdirSync("/dev/fd").length

/** What is alive in this process. Open descriptors stand for connections: sockets, and SQLite's files. */
export interface Census {
  readonly fibers: number
  readonly timers: number
  readonly connections: number
}

/** It looks for timers on the heap, since Node's own list leaves out those that do not hold the process open. */
export const census = (): Census => ({
  fibers,
  timers: queryObjects(sample.constructor, { format: "summary" }).filter((timer) => timer.includes("_destroyed: false"))
    .length,
  connections: descriptors(),
})
