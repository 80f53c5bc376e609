/** The deterministic simulation: core's real code, on a virtual clock, under faults, checked against a model. */
import { once } from "node:events"
import { parseArgs } from "node:util"
import { Worker } from "node:worker_threads"
import type { Job, Result } from "./simulation/job.ts"
import { formatFinding, formatTally } from "./simulation/report.ts"
import { SAFEGUARDS } from "./simulation/safeguards.ts"
import type { Tally } from "./simulation/World.ts"

const USAGE = `Usage: simulate [options]
  --seed N        The first seed. Schedule i has the seed N + i. Default 1.
  --schedules K   How many to play. Default 1000.
  --jobs N        How many threads play them. Default 1.
  --keep-going    Goes on after a failure.
  --trace         Prints each schedule's whole trace.
  --without NAME  Takes a safeguard out of core: ${Object.keys(SAFEGUARDS).join(", ")}.`

const refuse = (message: string): never => {
  console.error(`${message}\n${USAGE}`)
  return process.exit(2)
}

const parse = () => {
  try {
    const options = {
      seed: { type: "string", default: "1" },
      schedules: { type: "string", default: "1000" },
      jobs: { type: "string", default: "1" },
      "keep-going": { type: "boolean", default: false },
      trace: { type: "boolean", default: false },
      without: { type: "string" },
      help: { type: "boolean", default: false },
    } as const
    return parseArgs({ options }).values
  } catch (error) {
    return refuse(error instanceof Error ? error.message : String(error))
  }
}

const values = parse()
if (values.help) {
  console.log(USAGE)
  process.exit(0)
}

const whole = (name: "seed" | "schedules" | "jobs", least: number, most: number): number => {
  const value = /^\d+$/.test(values[name]) ? Number(values[name]) : NaN
  return value >= least && value <= most ? value : refuse(`--${name} must be a whole number from ${least} to ${most}.`)
}

const seed = whole("seed", 0, 2 ** 31)
const schedules = whole("schedules", 1, 2 ** 31)
const jobs = Math.min(whole("jobs", 1, 256), schedules)
const { without, trace: traced, "keep-going": keepGoing } = values
if (without !== undefined && !Object.hasOwn(SAFEGUARDS, without)) refuse(`There is no safeguard named ${without}.`)

const play = async (index: number): Promise<Result> => {
  const job: Job = { first: seed + index, stride: jobs, end: seed + schedules, without, keepGoing, traced }
  // A schedule's garbage dies young, so a larger nursery is collected far less often.
  const options = { workerData: job, resourceLimits: { maxYoungGenerationSizeMb: 128 } }
  const [result] = await once(new Worker(new URL("simulation/job.ts", import.meta.url), options), "message")
  return result
}

const results = await Promise.all(Array.from({ length: jobs }, (_, index) => play(index)))
const tally: Tally = new Map()
for (const [name, count] of results.flatMap((result) => [...result.tally])) {
  tally.set(name, (tally.get(name) ?? 0) + count)
}
const findings = results.flatMap((result) => result.findings).sort((a, b) => a.seed - b.seed)
const failures = findings.filter(({ violation }) => violation !== undefined)
const played = tally.get("total: schedules") ?? 0

console.log(formatTally(tally))
for (const finding of findings) console.log(`\n${formatFinding(finding, traced)}`)
if (failures[0] === undefined) console.log(`\nAll ${played} schedules passed, from seed ${seed}.`)
else {
  const again = `simulate --seed ${failures[0].seed} --schedules 1 --trace${without ? ` --without ${without}` : ""}`
  console.log(`\n${failures.length} of ${played} schedules failed. To repeat the first: ${again}`)
  process.exitCode = 1
}
const { user, system } = process.cpuUsage()
console.error(`${process.uptime().toFixed(1)} s; ${((user + system) / 1000 / played).toFixed(1)} ms of CPU a schedule.`)
