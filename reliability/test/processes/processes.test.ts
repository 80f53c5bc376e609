import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { describe, expect, onTestFinished, test } from "vitest"
import { freshStoreUrl, hasMongodb } from "../../../servers/stores.ts"

/** Starts a worker. `said` waits for a line, and `exited` gives all its lines once it has ended by itself. */
const start = (...args) => {
  const worker = join(import.meta.dirname, "worker.ts")
  const child = spawn(process.execPath, ["--conditions=counterfoil-source", worker, ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  })
  onTestFinished(() => void child.kill("SIGKILL"))
  const lines = []
  const output = createInterface(child.stdout).on("line", (line) => lines.push(JSON.parse(line)))
  const exited = once(child, "close").then(([code]) => (code === 0 ? lines : [...lines, { _tag: "Crashed", code }]))
  const said = async (tag) => {
    const find = () => lines.find(({ _tag }) => _tag === tag)
    for (let open = true; open && !find();) open = await Promise.race([once(output, "line"), exited.then(() => false)])
    expect(lines).toContainEqual(expect.objectContaining({ _tag: tag }))
    return find()
  }
  return { said, exited }
}

const tagsOf = (lines) => lines.map(({ _tag }) => _tag)

describe.skipIf(!hasMongodb)("processes that share a MongoDB database", () => {
  test("one starts a run, a second watches it, and a third cancels it", async () => {
    const url = await freshStoreUrl("mongodb")
    const runner = start(url, "run", "wait")
    const { runId } = await runner.said("RunStarted")
    await runner.said("Waiting")
    const watcher = start(url, "watch", runId)
    await watcher.said("ToolCall")
    expect(await start(url, "cancel", "from afar").exited).toEqual([{ _tag: "Sent", found: true }])

    const [ran, watched] = await Promise.all([runner.exited, watcher.exited])
    expect(tagsOf(ran)).toContain("Aborted")
    expect(watched).toEqual(ran.filter((line) => line.runId === runId))
    expect(watched.slice(-3)).toMatchObject([
      { _tag: "ToolResult", status: "cancelled" },
      { _tag: "MessageCompleted" },
      { _tag: "RunCancelled", reason: "from afar" },
    ])
  })

  test("an approval is given after every process has ended, by two at once, and the call runs once", async () => {
    const url = await freshStoreUrl("mongodb")
    const asked = await start(url, "run", "pay").exited
    expect(asked.at(-1)).toMatchObject({ _tag: "RunCompleted", finishReason: "approval" })
    expect(tagsOf(asked)).not.toContain("Paid")

    const { approvalId } = asked.find(({ _tag }) => _tag === "ApprovalRequested")
    const both = await Promise.all([1, 2].map(() => start(url, "approve", approvalId).exited))
    const [lost, won] = both.toSorted((a, b) => a.length - b.length)
    expect(tagsOf(lost)).toEqual(["RunFailed", "ApprovalNotPending"])
    expect(won.filter(({ _tag }) => _tag === "Paid")).toEqual([{ _tag: "Paid", cents: 5 }])
    expect(won).toContainEqual(expect.objectContaining({ _tag: "TextComplete", content: "Done." }))
    expect(won.at(-1)).toMatchObject({ _tag: "RunCompleted", finishReason: "stop" })
  })
})
