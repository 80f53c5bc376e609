/** Takes out of the lockfile the only fields that `.npmrc` leaves with URLs in them. No install reads them. */
import { readFileSync, writeFileSync } from "node:fs"

const file = new URL("../package-lock.json", import.meta.url)
const lock: { packages: Record<string, { funding?: unknown; deprecated?: unknown }> } = JSON.parse(
  readFileSync(file, "utf8"),
)
for (const entry of Object.values(lock.packages)) {
  delete entry.funding
  delete entry.deprecated
}
writeFileSync(file, `${JSON.stringify(lock, null, 2)}\n`)
