/** Virtual time. Every timer, fiber step and message of a schedule is an event here, and they run one at a time. */

/** What an event runs in. A dead process runs nothing, and a frozen one runs it all late. */
export interface Process {
  readonly dead: boolean
  readonly frozenUntil: number
  /** Called after each of its events. */
  stepped(): void
}

/** An event that has yet to run. Clearing `run` cancels it. */
export interface Event {
  readonly at: number
  readonly order: number
  readonly process: Process | undefined
  run: (() => void) | undefined
}

const precedes = (a: Event, b: Event): boolean => a.at < b.at || (a.at === b.at && a.order < b.order)

/** A queue of events by time, and then by arrival. */
export class Timeline {
  /** Milliseconds since the schedule began. */
  now = 0
  /** How many events have run, which orders what happens within one millisecond. */
  step = 0
  #order = 0
  readonly #heap: Array<Event> = []

  after(delay: number, run: () => void, process?: Process): Event {
    return this.#push({ at: this.now + delay, order: this.#order++, process, run })
  }

  /** Runs events until there are none, which gives true, or until `stop` says so. */
  drain(stop: () => boolean): boolean {
    while (!stop()) {
      const event = this.#pop()
      if (event === undefined) return true
      const { at, process, run } = event
      if (run === undefined || process?.dead === true) continue
      if (process !== undefined && at < process.frozenUntil) {
        this.#push({ at: process.frozenUntil, order: this.#order++, process, run: () => event.run?.() })
        continue
      }
      this.now = at
      this.step += 1
      run()
      process?.stepped()
    }
    return false
  }

  #push(event: Event): Event {
    const heap = this.#heap
    let index = heap.length
    while (index > 0) {
      const above = (index - 1) >> 1
      const parent = heap[above]
      if (parent === undefined || precedes(parent, event)) break
      heap[index] = parent
      index = above
    }
    return (heap[index] = event)
  }

  #pop(): Event | undefined {
    const heap = this.#heap
    const first = heap[0]
    const last = heap.pop()
    if (last === undefined || last === first) return first
    let index = 0
    for (let below = 1; below < heap.length; below = 2 * index + 1) {
      let child = heap[below] ?? last
      const right = heap[below + 1]
      if (right !== undefined && precedes(right, child)) [child, below] = [right, below + 1]
      if (precedes(last, child)) break
      heap[index] = child
      index = below
    }
    heap[index] = last
    return first
  }
}
