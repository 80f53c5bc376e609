import { crc32 } from "node:zlib"
import { Dice } from "../simulation/Dice.ts"

/** Gives a number from 0 up to 1. */
export type Roll = () => number

/** Each worker and fault has dice of its own, named after it, so that its throws do not depend on the others' timing. */
export const dice = (name: string): Roll => {
  const own = new Dice(crc32(name))
  return () => own.next()
}
