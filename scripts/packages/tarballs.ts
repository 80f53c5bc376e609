/** Packs the packages, and checks what each tarball holds. */
import assert from "node:assert/strict"
import { glob, mkdir, readdir, readFile, rm } from "node:fs/promises"
import { isBuiltin } from "node:module"
import { join } from "node:path"
import { binOf, root, run } from "./shell.ts"

/** A packed package. */
export interface Tarball {
  readonly name: string
  readonly file: string
}

/** Builds every package afresh, and packs it into a folder. */
export const pack = async (destination: string): Promise<Array<Tarball>> => {
  const folders = (await readdir(join(root, "packages"))).map((name) => join(root, "packages", name))
  for (const folder of folders) await rm(join(folder, "dist"), { recursive: true, force: true })
  const packed: Array<{ name: string; filename: string }> = JSON.parse(
    await run(destination, ["npm", "pack", "--json", "--foreground-scripts=false", ...folders]),
  )
  return packed.map(({ name, filename }) => ({ name, file: join(destination, filename) }))
}

/** The packages that the built code and its declarations import. */
const importedIn = async (folder: string): Promise<Set<string>> => {
  const names = new Set<string>()
  for await (const file of glob("dist/**/*.{js,d.ts}", { cwd: folder })) {
    const code = (await readFile(join(folder, file), "utf8")).replace(/^\s*(\/\*\*|\*|\/\/).*$/gm, "")
    for (const [, name = ""] of code.matchAll(/(?:\bfrom |\bimport[ (])"((?:@[\w-]+\/)?\w[\w:-]*)[\w/.-]*"/g)) {
      if (!isBuiltin(name)) names.add(name)
    }
  }
  return names
}

/** The tarball passes both linters, has its README and the licence, and declares exactly what it imports. */
export const checkTarball = async (file: string): Promise<void> => {
  await run(root, [binOf(root, "publint"), "--strict", file])
  await run(root, [binOf(root, "attw"), "--profile", "esm-only", "--no-definitely-typed", file])

  const folder = `${file}.unpacked`
  await mkdir(folder)
  await run(folder, ["tar", "--extract", "--strip-components=1", "--file", file])
  const read = (name: string): Promise<string> => readFile(join(folder, name), "utf8")
  const manifest: { name: string; dependencies?: object; peerDependencies?: object } = JSON.parse(
    await read("package.json"),
  )
  assert.equal((await read("README.md")).split("\n")[0], `# ${manifest.name}`)
  assert.equal(await read("LICENSE"), await readFile(join(root, "LICENSE"), "utf8"))
  const declared = new Set(Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }))
  assert.deepEqual(declared, await importedIn(folder))
}
