/** Timing one piece of work at a usual size and at ten times that. */
import { quantile } from "../harness/workload.ts"

/** Sets a piece of work up, untimed, and gives the part that is timed. What it adds to `stack` is closed afterwards. */
export type Prepare = (size: number, stack: AsyncDisposableStack) => Promise<() => Promise<unknown>>

/** A piece of work, and its usual size. */
export interface Work {
  readonly size: number
  readonly prepare: Prepare
}

const SAMPLES = 3

const median = async (prepare: Prepare, size: number): Promise<number> => {
  const samples: Array<number> = []
  while (samples.length < SAMPLES) {
    await using stack = new AsyncDisposableStack()
    const work = await prepare(size, stack)
    const start = performance.now()
    await work()
    samples.push(performance.now() - start)
  }
  return quantile(samples, 0.5)
}

/** Three figures of a number, without an exponent. */
export const rounded = (value: number): string => Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString("en")

/** Prints one row of a Markdown table. */
export const row = (...cells: ReadonlyArray<string>): void => console.log(`| ${cells.join(" | ")} |`)

/** Prints a table's heading and its first two rows. */
export const table = (title: string, ...columns: ReadonlyArray<string>): void => {
  console.log(`\n### ${title}\n`)
  row(...columns)
  row(...columns.map((_, index) => (index === 0 ? "---" : "--:")))
}

/** The milliseconds at both sizes, and their ratio. A ratio well above ten is a fault. */
export const timeBoth = async ({ size, prepare }: Work): Promise<Array<string>> => {
  const [usual, large] = [await median(prepare, size), await median(prepare, size * 10)]
  return [rounded(usual), rounded(large), `${rounded(large / usual)}x`]
}
