/** A child process's line to the harness. Importing it makes the child end when its parent does. */
import { once } from "node:events"

process.on("disconnect", () => process.exit(1))

/** The job that the parent passed, as JSON. */
export const jobText: string = process.argv[2] ?? ""

/** Resolves once the message, and every one before it, has left. */
export const send = (message: object): Promise<unknown> => new Promise((resolve) => process.send?.(message, resolve))

/** Sends a message, and waits for the parent to answer. */
export const ask = (message: object): Promise<unknown> => Promise.all([once(process, "message"), send(message)])
