import { setImmediate } from "node:timers/promises"
/** Readings of the heap. */
import { GCProfiler } from "node:v8"
import { MIB } from "./Figure.ts"

/** The bytes that are still reachable, on the heap and in buffers. */
export const liveBytes = async (): Promise<number> => {
  if (gc === undefined) throw new Error("Run Node with --expose-gc")
  await setImmediate()
  gc()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}

/** Runs some work, and gives its result with the most that the heap held, garbage included. */
export const withPeak = async <A>(work: () => Promise<A>): Promise<readonly [A, number]> => {
  await liveBytes()
  const profiler = new GCProfiler()
  profiler.start()
  const result = await work()
  const before = profiler.stop().statistics.map(({ beforeGC }) => beforeGC.heapStatistics.usedHeapSize)
  return [result, before.reduce((a, b) => Math.max(a, b), process.memoryUsage().heapUsed)]
}

/** Compiled code and the load on hash tables move a reading by about this much. */
const NOISE_BYTES = 2 * MIB

/** Whether evenly spaced readings have stopped rising: the last two fifths add no more than noise. */
export const levelsOff = (readings: ReadonlyArray<number>): boolean => {
  const split = Math.ceil(readings.length * 0.6)
  return Math.max(...readings.slice(split)) <= Math.max(...readings.slice(0, split)) + NOISE_BYTES
}
