/** Results as text. Each function is pure, and whatever an adapter said stays text in each format. */
import { styleText } from "node:util"
import type { Result, Rule } from "./Rule.ts"

/** Spells out every character that a terminal would obey or that XML forbids. Line feeds stay. */
export const printable = (text: string): string =>
  text.replace(
    /(?!\n)[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  )

const count = (results: ReadonlyArray<Result>, status: Result["status"]): number =>
  results.filter((result) => result.status === status).length

const seconds = (results: ReadonlyArray<Result>): number =>
  results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000

/** One line that counts the results. */
export const summary = (results: ReadonlyArray<Result>): string =>
  `${count(results, "passed")} passed, ${count(results, "failed")} failed, ${count(results, "skipped")} skipped` +
  ` in ${seconds(results).toFixed(1)} s`

const colors = { passed: "green", failed: "red", skipped: "yellow" } as const

/** One result for a terminal: a line, and for a failure the account below it. No line feed ends it. */
export const terminal = (result: Result, { color = false }: { readonly color?: boolean } = {}): string => {
  const word = result.status.padEnd(7)
  const status = color ? styleText(colors[result.status], word, { validateStream: false }) : word
  const line = `${status} ${result.group.padEnd(10)} ${result.rule}`
  if (result.status === "passed") return line
  if (result.status === "skipped") return `${line}: ${printable(result.detail)}`
  // The bar keeps an adapter's text from passing for a result, or for a command to a CI runner.
  return `${line}\n${printable(result.detail).replace(/^/gm, "  | ")}`
}

/** One result as a line of JSON Lines. No line feed ends it. */
export const jsonLine = ({ rule, status, detail }: Result): string =>
  printable(JSON.stringify({ rule, status, detail }))

const xml = (text: string): string => printable(text).replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`)

/** A JUnit XML document. */
export const junit = (results: ReadonlyArray<Result>): string => {
  const body = ({ status, detail }: Result): string => {
    const message = `message="${xml(detail.split("\n", 1).join())}"`
    if (status === "failed") return `<failure ${message}>${xml(detail)}</failure>`
    return status === "skipped" ? `<skipped ${message}/>` : ""
  }
  const totals =
    `tests="${results.length}" failures="${count(results, "failed")}" errors="0"` +
    ` skipped="${count(results, "skipped")}" time="${seconds(results)}"`
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="counterfoil conformance" ${totals}>`,
    ...results.map(
      (result) =>
        `    <testcase classname="${result.group}" name="${xml(result.rule)}" time="${result.durationMs / 1000}">` +
        `${body(result)}</testcase>`,
    ),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n")
}

/** A Markdown report: a table of all results, then the account of each failure. */
export const markdown = (results: ReadonlyArray<Result>): string =>
  [
    `# Conformance\n\n${summary(results)}\n\n| rule | group | status |\n| --- | --- | --- |`,
    ...results.map(({ rule, group, status }) => `| \`${rule}\` | ${group} | ${status} |`),
    // An indented block has no fence that the text could close.
    ...results
      .filter(({ status }) => status === "failed")
      .map(({ rule, detail }) => `\n## ${rule}\n\n${printable(detail).replace(/^/gm, "    ")}`),
    "",
  ].join("\n")

/** The list of rules as a Markdown page. */
export const rulesPage = (rules: ReadonlyArray<Rule>): string =>
  [
    "# Conformance rules",
    `The ${rules.length} rules that [the conformance kit](conformance.md) checks. This page is generated from them by` +
      "\n`vitest run packages/conformance/test/docs.test.ts --update`.",
    ...Array.from(Map.groupBy(rules, ({ group }) => group)).flatMap(([group, members]) => [
      `## The ${group} group`,
      ...members.map(({ name, statement, cause }) => `### ${name}\n\n${statement}\n\nUsual cause of failure: ${cause}`),
    ]),
  ].join("\n\n") + "\n"
