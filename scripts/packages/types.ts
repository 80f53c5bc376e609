/** Type-checks the user's files against the installed declarations. */
import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import { binOf, root, run } from "./shell.ts"

const resolutions = [{ module: "nodenext" }, { module: "preserve", moduleResolution: "bundler" }]

/** They compile with TypeScript 7 and 5.9, under both resolutions, with and without exact optional properties. */
export const checkTypes = async (folder: string): Promise<void> => {
  for (const resolution of resolutions) {
    for (const exactOptionalPropertyTypes of [true, false]) {
      const compilerOptions = {
        ...resolution,
        exactOptionalPropertyTypes,
        target: "esnext",
        types: ["node"],
        strict: true,
        noUncheckedIndexedAccess: true,
        skipLibCheck: true,
        allowImportingTsExtensions: true,
        // A user's library exports what we return, so each inferred type must have a name that it can import.
        declaration: true,
        noEmit: true,
      }
      const config = `tsconfig.${resolution.module}.${exactOptionalPropertyTypes ? "exact" : "loose"}.json`
      await writeFile(join(folder, config), JSON.stringify({ compilerOptions, include: ["*.ts"] }))
      for (const owner of [root, folder]) await run(folder, [binOf(owner, "tsc"), "--project", config])
    }
  }
}
