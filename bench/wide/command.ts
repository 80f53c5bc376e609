/** The built command, as whole processes. */
import { spawnSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { quantile } from "../harness/workload.ts"
import { folderIn, history, type Seed, seeded, seeds } from "./fixtures.ts"
import { rounded, row, table, timeBoth } from "./timing.ts"

const root = join(import.meta.dirname, "../..")
const bin = join(root, "packages/cli/dist/bin.js")

const node = (args: ReadonlyArray<string>, env: Record<string, string> = {}): string => {
  const options = { cwd: root, encoding: "utf8", maxBuffer: 2 ** 30, env: { ...process.env, ...env } } as const
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options)
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed. Is the workspace built?\n${stderr}`)
  return stdout
}

const cases: ReadonlyArray<readonly [line: string, grows: string, seed: Seed, size: number]> = [
  ["replay FILE", "messages", seeds.nothing, 1000],
  ["import FILE", "messages", seeds.nothing, 1000],
  ...[
    "export",
    "export --format openai",
    "copy --to URL",
    "verify",
    "show s",
    "fork s t",
    "compact s --summary Short.",
    "rm s",
  ].map((line) => [line, "messages", seeds.messages, 1000] as const),
  ["tree s", "branches", seeds.branches, 100],
  ["tail s --from start --no-follow", "runs", seeds.runs, 100],
  ...["ls", "export", "expire --older-than 0s"].map((line) => [line, "sessions", seeds.sessions, 100] as const),
]

/** Prints the table of commands. */
export const timeCommands = async (): Promise<void> => {
  table("The command", "command, and what grows", "usual", "ms", "at ten times", "growth")
  for (const [line, grows, seed, size] of cases) {
    const figures = await timeBoth({
      size,
      prepare: async (count, stack) => {
        const [store, folder] = [await seeded(seed, count, stack), await folderIn(stack)]
        const words: Record<string, string> = { FILE: join(folder, "in.jsonl"), URL: `sqlite:${join(folder, "to.db")}` }
        writeFileSync(join(folder, "in.jsonl"), JSON.stringify({ id: "new", messages: history(count) }))
        return async () => node([bin, ...line.split(" ").map((word) => words[word] ?? word), "--store", store])
      },
    })
    row(`\`${line}\`, ${grows}`, size.toLocaleString("en"), ...figures)
  }
}

/** Prints, as a process ends, the Effect modules that our own code imported. */
const LIST_MODULES = `data:text/javascript,${encodeURIComponent(`
  import { writeSync } from "node:fs"
  import { registerHooks } from "node:module"
  const modules = new Set()
  registerHooks({ resolve(name, context, next) { if (name.startsWith("effect/")) modules.add(name); return next(name, context) } })
  process.on("exit", () => writeSync(1, "\\n" + [...modules].join(" ")))`)}`

const importing = (names: ReadonlyArray<string>): Array<string> => [
  "--input-type=module",
  "--eval",
  names.map((name) => `import "${name}"`).join("\n"),
]

const STARTS = 21

/** Prints how long starting takes, against importing just the Effect modules that it needs. */
export const timeStarts = async (): Promise<void> => {
  await using stack = new AsyncDisposableStack()
  const store = await seeded(seeds.nothing, 0, stack)
  // The command turns on Node's compile cache, so what it is compared with has one too.
  const cached = { NODE_COMPILE_CACHE: await folderIn(stack) }
  table("Starting", "process", "ms", "its Effect modules alone", "ratio", "within 1.25")
  for (const [name, args, env] of [
    ["importing core and SQLite", importing(["@counterfoil/core", "@counterfoil/adapters/sqlite"]), {}],
    ["`counterfoil ls`", [bin, "ls", "--store", store], cached],
  ] as const) {
    const modules =
      node(["--import", LIST_MODULES, ...args])
        .trimEnd()
        .split("\n")
        .at(-1)
        ?.split(" ") ?? []
    const series = [args, importing(modules)].map((line) => ({ line, samples: new Array<number>() }))
    for (let round = 0; round < STARTS; round++) {
      for (const { line, samples } of series) {
        const start = performance.now()
        node(line, env)
        samples.push(performance.now() - start)
      }
    }
    const [ours = NaN, theirs = NaN] = series.map(({ samples }) => quantile(samples, 0.5))
    row(name, rounded(ours), rounded(theirs), (ours / theirs).toFixed(2), ours / theirs <= 1.25 ? "yes" : "no")
  }
}
