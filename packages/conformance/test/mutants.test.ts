import { execFile } from "node:child_process"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { beforeAll, expect, test } from "vitest"
import { rules } from "../src/index.ts"
import { freshFile } from "./kit.ts"
import { mutants } from "./runtime/mutants.ts"

let report
beforeAll(async () => {
  const main = fileURLToPath(new URL("./runtime/main.ts", import.meta.url))
  const { stdout } = await promisify(execFile)(process.execPath, ["--conditions=counterfoil-source", main, freshFile()])
  report = JSON.parse(stdout)
}, 300_000)

test("with every switch off, the rewritten runtime passes", () => {
  expect(new Set(report.unbroken.map(({ status }) => status))).toEqual(new Set(["passed"]))
})

test.for(Object.entries(mutants))("catches: %s", ([name, [rule]]) => {
  expect(report[name]).toMatchObject([{ rule, status: "failed" }])
  // A check of the rule caught it, and no slip in the mutant's own code.
  expect(report[name][0].detail).not.toMatch(
    /(Type|Reference)Error|At: (deleting|the rule|the runtime)|an answer within/,
  )
})

test("every session rule catches a broken runtime", () => {
  const proven = new Set(Object.values(mutants).map(([rule]) => rule))
  expect(rules.filter(({ name, group }) => group === "session" && !proven.has(name))).toEqual([])
})
