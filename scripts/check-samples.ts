/** Type-checks every TypeScript sample in the Markdown files, each as a module of its own. */
import { execFileSync, spawnSync } from "node:child_process"
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const root = join(import.meta.dirname, "..")
// Inside the repository, so that the samples find its packages.
const folder = join(root, ".samples")

const pages = execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard", "*.md"], {
  cwd: root,
  encoding: "utf8",
})
const origins: Array<{ readonly page: string; readonly line: number }> = []

rmSync(folder, { recursive: true, force: true })
mkdirSync(folder)
for (const page of pages.split("\n").filter(Boolean)) {
  const text = readFileSync(join(root, page), "utf8")
  for (const { 1: code, index } of text.matchAll(/^ *```(?:ts|typescript)\n(.*?)^ *```$/gms)) {
    writeFileSync(join(folder, `${origins.length}.ts`), `${code}\nexport {}\n`)
    origins.push({ page, line: text.slice(0, index).split("\n").length })
  }
}
writeFileSync(
  join(folder, "tsconfig.json"),
  JSON.stringify({ extends: "../tsconfig.json", include: ["*.ts"], exclude: [] }),
)

const { status, stdout, error } = spawnSync("tsc", ["--project", folder, "--pretty", "false"], {
  cwd: root,
  encoding: "utf8",
})
rmSync(folder, { recursive: true })
if (error !== undefined) throw error

process.stdout.write(
  stdout.replace(/^\.samples\/(\d+)\.ts\((\d+),\d+\)/gm, (_, sample: string, line: string) => {
    const origin = origins[Number(sample)]
    return `${origin?.page}:${(origin?.line ?? 0) + Number(line)}`
  }),
)
console.log(`${origins.length} samples checked`)
process.exitCode = status === 0 && origins.length > 0 ? 0 : 1
