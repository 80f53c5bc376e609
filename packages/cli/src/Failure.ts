import * as Data from "effect/Data"

/** The command cannot do what was asked. The message is all that the user sees. */
export class Failure extends Data.TaggedError("Failure")<{ readonly message: string }> {}

/** One session cannot be dealt with, though others can. */
export class SessionFault extends Data.TaggedError("SessionFault")<{ readonly message: string }> {}

/** The command failed, and has said why. */
export class Reported extends Data.TaggedError("Reported") {}

/** The command line is wrong. */
export class UsageError extends Data.TaggedError("UsageError")<{ readonly message: string }> {}

/** The message of anything that was thrown. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
