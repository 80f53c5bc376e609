/**
 * Uses the packages as a stranger would: installed with npm in empty folders outside the repository. The tarballs are
 * packed from the working tree, and the git URL gives the last commit.
 */
import { mkdtemp, realpath, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { checkBundle } from "./packages/bundle.ts"
import { checkOneCopy, install } from "./packages/install.ts"
import { checkConformance, checkInspector, checkOldNode, checkReplay, checkTurn } from "./packages/jobs.ts"
import { root } from "./packages/shell.ts"
import { checkTarball, pack } from "./packages/tarballs.ts"
import { checkTypes } from "./packages/types.ts"

let failures = 0

/** Runs one check and prints its verdict. A string from it is the reason why it was skipped. */
const step = async (name: string, check: () => Promise<string | void>): Promise<boolean> => {
  const start = performance.now()
  try {
    const skipped = await check()
    const seconds = ((performance.now() - start) / 1000).toFixed(1)
    console.log(skipped === undefined ? `ok      ${name} (${seconds} s)` : `skipped ${name}: ${skipped}`)
    return true
  } catch (error) {
    console.log(`FAILED  ${name}\n${String(error)}\n`)
    failures++
    return false
  }
}

const checkInstall = async (name: string, folder: string, specs: ReadonlyArray<string>): Promise<void> => {
  if (!(await step(`${name}: npm install`, () => install(folder, specs)))) return
  await step(`${name}: one copy of core and of effect, and no driver`, () => checkOneCopy(folder))
  await step(`${name}: a tool turn on SQLite`, () => checkTurn(folder))
  await step(`${name}: replay and export`, () => checkReplay(folder))
  await step(`${name}: the inspector`, () => checkInspector(folder))
  await step(`${name}: conformance of SQLite`, () => checkConformance(folder, "sqlite:kit.db"))
  await step(`${name}: conformance of an adapter module`, () => checkConformance(folder, "./adapter.ts"))
  await step(`${name}: the command on an old Node`, () => checkOldNode(folder))
  await step(`${name}: a turn in a bundle, without Node`, () => checkBundle(folder))
  await step(`${name}: types`, () => checkTypes(folder))
}

const scratch = await realpath(await mkdtemp(join(tmpdir(), "counterfoil-packages-")))
try {
  const tarballs = await pack(scratch)
  const checkTarballs = async (): Promise<void> => {
    for (const { name, file } of tarballs) {
      await step(`${name}: publint, attw, files and dependencies`, () => checkTarball(file))
    }
    const files = tarballs.map(({ file }) => file)
    await checkInstall("tarballs", join(scratch, "tarballs"), files)
  }
  await Promise.all([
    checkTarballs(),
    checkInstall("git URL", join(scratch, "git"), [`git+${pathToFileURL(root).href}`]),
  ])
} finally {
  await rm(scratch, { recursive: true })
}
process.exitCode = failures === 0 ? 0 : 1
