/** Turns played by other processes, which can race each other or be killed. */
import { fork } from "node:child_process"
import { once } from "node:events"
import type { Target } from "../contract.ts"
import type { TurnOptions } from "./script.ts"
import type { Bench } from "./workload.ts"

/** The one turn that an actor plays, on the session `id`. */
export interface Part {
  readonly id: unknown
  readonly turnId: string
  readonly options: TurnOptions
  readonly diesAtToolResult?: boolean
}

/** What an actor's process is started with. */
export interface ActorJob extends Part {
  readonly driverUrl: string
  readonly target: Target
}

/**
 * Starts a process that opens the session. Resolves to the function that makes it play its turn, which in turn gives
 * the error or the signal that ended it, if any.
 */
export async function startActor({ driverUrl, target }: Bench, part: Part): Promise<() => Promise<string | undefined>> {
  const job: ActorJob = { ...part, driverUrl, target }
  const child = fork(new URL("actor-process.ts", import.meta.url), [JSON.stringify(job)])
  const ended = once(child, "close").then(([code, signal]): string => signal ?? `exit ${code}`)
  const outcome = (): Promise<string | undefined> =>
    Promise.race([once(child, "message").then(([message]) => message.error), ended])
  const refusal = await outcome()
  return async () => {
    if (refusal !== undefined) return refusal
    child.send("go")
    const error = await outcome()
    await ended
    return error
  }
}
