/** From a command line to an exit status. */
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Logger from "effect/Logger"
import { parse } from "./arguments.ts"
import { messageOf, Reported, UsageError } from "./Failure.ts"
import type { Terminal } from "./terminal/Terminal.ts"

const perform = Effect.fnUntraced(function* (argv: ReadonlyArray<string>, terminal: Terminal) {
  const asked = yield* Effect.try({ try: () => parse(argv, terminal.env), catch: (error) => error })
  if (typeof asked === "string") return yield* terminal.print(asked)
  const { run } = yield* Effect.promise(asked.command.load)
  const work = Effect.scoped(run(asked.args, terminal))
  // Any other command has work to finish, or a verdict to give by its status.
  yield* asked.command.onlyPrints === true ? Effect.raceFirst(work, terminal.readerGone) : work
})

/** Runs the command. The status is 0, 1 for a failure, 2 for a wrong command line, or 130 after Ctrl-C. */
export const main = async (argv: ReadonlyArray<string>, terminal: Terminal): Promise<number> => {
  const logger = Logger.make(({ message }) => terminal.say([message].flat().map(messageOf).join(" ")))
  const exit = await Effect.runPromiseExit(Effect.provide(perform(argv, terminal), Logger.layer([logger])), {
    signal: terminal.stopped,
  })
  let status = 0
  if (terminal.stopped.aborted) status = Number(terminal.stopped.reason)
  else if (Exit.isFailure(exit)) {
    const error = Cause.squash(exit.cause)
    if (!(error instanceof Reported)) terminal.complain(messageOf(error))
    status = error instanceof UsageError ? 2 : 1
  }
  await terminal.close()
  return status
}
