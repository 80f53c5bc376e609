import { hash } from "node:crypto"

/** Gives a number from 0 up to 1. */
export type Dice = () => number

/** The same seed always gives the same numbers. */
export const dice = (seed: string): Dice => {
  let count = 0
  return () => hash("sha1", `${seed}/${count++}`, "buffer").readUInt32BE() / 2 ** 32
}
