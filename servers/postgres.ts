/** A real PostgreSQL on loopback. */
import { execFile } from "node:child_process"
import { chownSync, existsSync, globSync } from "node:fs"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"
import { Client } from "pg"
import { freePort, host, launch, scratchFolder, type Server, waitFor } from "./process.ts"

/** The folder of `initdb` and `postgres`, on PATH or where Debian puts them. */
export const findPostgres = (): string | undefined =>
  [...(process.env["PATH"] ?? "").split(delimiter), ...globSync("/usr/lib/postgresql/*/bin")].find((folder) =>
    ["initdb", "postgres"].every((program) => existsSync(join(folder, program))),
  )

const nobody = 65534

/** Starts PostgreSQL 15 or later. It sorts text in English order, as most installations do, and not by bytes. */
export const startPostgres = async (programs: string): Promise<Server> => {
  const [folder, port] = [scratchFolder(), await freePort()]
  // PostgreSQL refuses to run as root.
  const isRoot = process.getuid?.() === 0
  if (isRoot) chownSync(folder.path, nobody, nobody)
  const command = (program: string, options: string): [string, Array<string>] => {
    const [path, args] = [join(programs, program), ["-D", join(folder.path, "data"), ...options.split(" ")]]
    return isRoot
      ? ["setpriv", [`--reuid=${nobody}`, `--regid=${nobody}`, "--clear-groups", path, ...args]]
      : [path, args]
  }
  const locale = "--encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en-US"
  await promisify(execFile)(...command("initdb", `-U postgres -A trust --no-sync ${locale}`), { cwd: folder.path })
  const listen = `-h ${host} -p ${port} -c unix_socket_directories=`
  const kill = await launch(...command("postgres", listen), { port, folder: folder.path })
  const url = `postgres://postgres@${host}:${port}/postgres`
  await waitFor("PostgreSQL to accept connections", () =>
    new Client(url).connect().then(
      (client) => client.end().then(() => true),
      () => undefined,
    ),
  )
  return { url, stop: () => kill().then(folder.remove) }
}
