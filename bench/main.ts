/** The benchmark: Markdown on stdout, progress on stderr. See README.md. */
import { writeFileSync } from "node:fs"
import { measure } from "./harness/measure.ts"
import { type Options, readOptions, USAGE } from "./harness/options.ts"
import { chart } from "./report/chart.ts"
import { conditions, targetTable, workloadTables } from "./report/markdown.ts"
import { readRun, type Run } from "./report/run.ts"

/** Prints each table when it is ready, and saves as it goes, so that an interrupted run keeps what it has. */
async function runAndPrint({ plan, json }: Options): Promise<Run | undefined> {
  let latest: Run | undefined
  for await (const { run, added } of measure(plan)) {
    process.stdout.write(workloadTables(added))
    if (json !== undefined) writeFileSync(json, `${JSON.stringify(run, null, 2)}\n`)
    latest = run
  }
  return latest
}

function loadAndPrint(file: string): Run {
  const run = readRun(file)
  process.stdout.write(workloadTables(run.rows))
  return run
}

async function main(options: Options): Promise<void> {
  if (options.help) return void process.stdout.write(USAGE)
  const run = options.from === undefined ? await runAndPrint(options) : loadAndPrint(options.from)
  if (!run) return
  process.stdout.write(targetTable(run.rows) + conditions(run))
  if (options.chart !== undefined) writeFileSync(options.chart, chart(run.rows))
}

try {
  await main(readOptions(process.argv.slice(2)))
} catch (error) {
  console.error(`bench: ${error instanceof Error ? error.message : String(error)}`)
  process.exit(1)
}
