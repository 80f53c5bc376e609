import { expect, it } from "vitest"
import { chart } from "../report/chart.ts"
import { targetTable, workloadTables } from "../report/markdown.ts"
import { table } from "./rows.ts"

it("never rounds a near miss up to its target", () => {
  const rows = table("turn", "memory", { counterfoil: { "warm 10": 1 }, mastra: { "warm 10": 3.9999 } })
  expect(targetTable(rows)).toContain("| 1 | mastra | 4 | - | 3.99x | 4x | NO |")
})

it("says which figures stood in, and which libraries were absent", () => {
  const rows = table("resume", "sqlite", {
    counterfoil: { "1000 messages, by turns": 2 },
    mastra: { "1000 messages": 9 },
  })
  const text = targetTable(rows)
  expect(text).toContain("| 2 | mastra | 9 † | - | 4.5x |")
  expect(text).toContain("† On a session stored at once")
  expect(text).toContain("Not in this run: langgraph, pi-durable.")
})

it("keeps a library's error inside its cell", () => {
  const rows = table("faults", "memory", { mastra: { NUL: "a|b\n<c>\u001b" } })
  expect(workloadTables(rows)).toContain("| mastra | error: a\\|b \\<c>  |\n")
})

it("draws each library's fastest mode, to scale", () => {
  const rows = table("turn", "sqlite", {
    counterfoil: { "warm 100": 2, "warm 10": 1 },
    langgraph: { "warm 100": 20 },
    "langgraph-delta": { "warm 100": 8 },
  })
  const [ours, theirs, ...others] = [...chart(rows).matchAll(/<rect [^>]*width="([\d.]+)"/g)].map(([, width]) => +width)
  expect([theirs / ours, others]).toEqual([4, []])
})
