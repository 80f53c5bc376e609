/** Installs the other libraries, which the workspace leaves out so that only the benchmark downloads them. */
import { spawnSync } from "node:child_process"
import { hash } from "node:crypto"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"

/** The folder of the drivers that need those libraries. */
export const PEERS_DIR: string = join(import.meta.dirname, "../peers")

/** Does nothing if this lockfile has been installed. */
export function installPeers(): void {
  const stampFile = join(PEERS_DIR, "node_modules/.installed")
  const stamp = hash("sha256", readFileSync(join(PEERS_DIR, "package-lock.json")))
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return

  console.error("Installing the other libraries into bench/peers, once.")
  const { status, error } = spawnSync("npm", ["ci"], {
    cwd: PEERS_DIR,
    stdio: ["ignore", 2, 2],
    // npm runs on the first Node that it finds, and the libraries need this one.
    env: { ...process.env, PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}` },
  })
  if (status !== 0) {
    throw new Error(`"npm ci" failed in bench/peers (${error?.message ?? `exit ${status}`})`)
  }
  writeFileSync(stampFile, stamp)
}
