/** A run as Markdown. */
import { workloads } from "../workloads/all.ts"
import { figure, ratio } from "./figures.ts"
import type { Rule } from "./goals.ts"
import { isModeOf, LIBRARIES, STORE_TITLES, SUBJECT } from "./names.ts"
import type { Row, Run } from "./run.ts"
import { type Figure, type Verdict, verdicts } from "./targets.ts"

/** A library's error message must stay text, in a terminal and on a page. */
const escape = (text: string): string => text.replace(/\p{Cc}/gu, " ").replace(/[\\|<`*[]/g, "\\$&")

function table(header: ReadonlyArray<string>, body: ReadonlyArray<ReadonlyArray<string>>): string {
  return [header, header.map(() => "---"), ...body].map((cells) => `| ${cells.map(escape).join(" | ")} |\n`).join("")
}

function cell(row: Row | undefined): string {
  if (row?.error !== undefined) return `error: ${row.error}`
  if (row?.value === undefined) return row?.note ?? "-"
  return figure(row.value) + (row.p95 === undefined ? "" : ` (${figure(row.p95)})`)
}

function workloadTable(rows: ReadonlyArray<Row>): string {
  const [first] = rows
  if (!first) return ""
  const metrics = [...new Set(rows.map((row) => row.metric))]
  const body = [...Map.groupBy(rows, (row) => row.peer)].map(([peer, own]) => [
    peer,
    ...metrics.map((metric) => cell(own.find((row) => row.metric === metric))),
  ])
  const heading = `### ${first.workload} on ${STORE_TITLES[first.store]}`
  return `${heading}\n\n${workloads[first.workload].caption}\n\n${table(["peer", ...metrics], body)}\n`
}

/** One table for each workload and store. */
export const workloadTables = (rows: ReadonlyArray<Row>): string =>
  [...Map.groupBy(rows, (row) => `${row.workload} ${row.store}`).values()].map(workloadTable).join("")

function ruleText(rule: Rule, own: number | undefined): string {
  switch (rule.kind) {
    case "beatsBest":
      return `${rule.times}x`
    case "floorPlus":
      return `within ${rule.ms} ms of the floor`
    case "floorTimes":
      return `within ${rule.times}x of the floor`
    case "ownTimes":
      return `within ${rule.times}x of a session of 100${own === undefined ? "" : ` (${figure(own)})`}`
    case "atMost":
      return `at most ${rule.value}`
  }
}

const STAND_IN = "†"
const marked = (of: Figure | undefined): string => (of ? figure(of.value) + (of.stoodIn ? ` ${STAND_IN}` : "") : "-")

const verdictCells = ({ goal, ours, best, floor, own, ratio: times, holds }: Verdict): Array<string> => [
  goal.work,
  ours === undefined ? "failed" : figure(ours),
  best?.peer ?? "-",
  marked(best),
  marked(floor),
  times === undefined ? "-" : ratio(times, own === undefined),
  goal.rules.map((rule) => ruleText(rule, own)).join(", or "),
  holds === undefined ? "not measured" : holds ? "yes" : "NO",
]

/** The goals that this run bears on. Empty if the subject did not run. */
export function targetTable(rows: ReadonlyArray<Row>): string {
  const all = verdicts(rows)
  if (all.length === 0) return ""
  const header = ["work", SUBJECT, "best library", "its figure", "floor", "ratio", "target", "holds"]
  const absent = LIBRARIES.filter((library) => !rows.some(({ peer }) => isModeOf(library, peer)))
  const notes = [
    `${all.filter(({ holds }) => holds).length} of ${all.length} targets hold.`,
    all.some(({ best, floor }) => best?.stoodIn || floor?.stoodIn) &&
      `${STAND_IN} On a session stored at once: this peer has no figure for one made by real turns.`,
    absent.length > 0 && `Not in this run: ${absent.join(", ")}.`,
  ]
  return `### Targets\n\n${table(header, all.map(verdictCells))}\n${notes.filter(Boolean).join("\n")}\n\n`
}

/** The hardware and the versions. */
export function conditions({ machine, versions, budget, seconds }: Run): string {
  const hardware = `${machine.cpu}, ${machine.cores} cores, ${machine.memoryGb} GB, Node ${machine.node}`
  const packages = Object.entries(versions).map(([name, version]) => `\`${name}\` ${version}`)
  return `### Conditions\n\n${hardware}. The run took ${seconds} s at budget ${budget}.\n\n${packages.join(", ")}.\n`
}
