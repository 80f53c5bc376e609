/** The one source of chance in a schedule. The same seed gives the same throws. */
export class Dice {
  #state: number

  constructor(seed: number) {
    // Neighbouring seeds must not give one sequence, shifted by a throw.
    this.#state = seed
    this.#state = this.below(2 ** 32)
  }

  /** From 0 up to 1: a counter, scrambled by the finaliser of MurmurHash3. */
  next(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0)
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b)
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35)
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32
  }

  /** A whole number from 0 up to, but not including, `bound`. */
  below(bound: number): number {
    return Math.floor(this.next() * bound)
  }

  chance(probability: number): boolean {
    return this.next() < probability
  }

  pick<A>(items: readonly [A, ...Array<A>]): A
  pick<A>(items: ReadonlyArray<A>): A | undefined
  pick<A>(items: ReadonlyArray<A>): A | undefined {
    return items[this.below(items.length)]
  }

  /** A time of up to `most` milliseconds. Each order of magnitude is as likely as the next. */
  span(most: number): number {
    return Math.floor((most + 1) ** this.next()) - 1
  }
}
