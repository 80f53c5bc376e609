/** Runs programs with nothing of the repository in their environment. */
import { execFile } from "node:child_process"
import { delimiter, dirname, join } from "node:path"

/** The repository. */
export const root: string = join(import.meta.dirname, "..", "..")

// A package manager puts the repository's tools on PATH, and describes its own run in npm_ variables.
const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|NODE_PATH$)/.test(name))
const path = (process.env["PATH"] ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"))

/** The environment of a shell on this machine, with whichever Node the machine has. */
export const machine: NodeJS.ProcessEnv = { ...Object.fromEntries(inherited), PATH: path.join(delimiter) }

/** The same, with the Node that runs this script. */
export const supported: NodeJS.ProcessEnv = { ...machine, PATH: [dirname(process.execPath), ...path].join(delimiter) }

/** How a program ended. */
export interface Outcome {
  readonly status: number | string
  readonly stdout: string
  readonly stderr: string
}

type CommandLine = readonly [program: string, ...args: Array<string>]

/** Runs a program to its end, for five minutes at most. */
export const attempt = (cwd: string, [program, ...args]: CommandLine, env = supported): Promise<Outcome> =>
  new Promise((resolve) => {
    execFile(program, args, { cwd, env, timeout: 300_000, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ status: error === null ? 0 : (error.code ?? error.message), stdout, stderr }),
    )
  })

/** Runs a program that must succeed, and gives its stdout. */
export const run = async (cwd: string, command: CommandLine, env = supported): Promise<string> => {
  const { status, stdout, stderr } = await attempt(cwd, command, env)
  if (status !== 0) throw new Error(`${command.join(" ")} ended with ${status}\n${stdout}${stderr}`)
  return stdout
}

/** The path of a command that is installed in a folder. */
export const binOf = (folder: string, name: string): string => join(folder, "node_modules", ".bin", name)
