/** Mistakes that any rule can run into, and that its own statement and cause would explain wrongly. */

/** The sentence that was broken, and the mistakes that usually break it. */
export interface Blame {
  readonly statement: string
  readonly cause: string
}

/** Connecting failed, or never ended. */
export const cannotConnect: Blame = {
  statement: "The adapter opens a connection each time it is asked to.",
  cause: "The adapter could not connect. Check the database's address, and that it is running.",
}

/** The store lacks a method. */
export const incomplete: Blame = {
  statement: "A store has all seven operations.",
  cause: "A method that is left out or misspelled; a function that connects but does not return the store.",
}

/** An answer has the wrong type. */
export const wrongType: Blame = {
  statement: "Each answer has the type that the contract gives it.",
  cause:
    "Passing on the driver's own answer: a count for a boolean, `null` for `undefined`, text or a bigint for a seq.",
}

/** A free slot was refused for data that another slot of the log holds. */
export const equalRecords: Blame = {
  statement: "`append` fills a free slot, even if another record of the log has the same data.",
  cause: "A set, in which two records with the same data are one. See `log-round-trip`.",
}
