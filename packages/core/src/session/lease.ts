/** When a lease has lapsed. Clocks decide only how soon a takeover happens: the log's slots are what fence a holder. */
import type { Lease } from "../log/Log.ts"

/** By the wall clock, the lease has run out. This is enough to report, and not enough to act on. */
export const isOverdue = (lease: Lease | undefined, now: number): boolean =>
  lease === undefined || now > lease.at + lease.ms

const isWellPast = (lease: Lease, now: number): boolean => now > lease.at + 2 * lease.ms

/** For a writer at the front of its client's line. A lease of that same client then belongs to a write that failed. */
export const hasLapsed = (lease: Lease | undefined, now: number, elapsed: number): boolean =>
  lease === undefined || lease.ours || isWellPast(lease, now) || elapsed - lease.seenAt >= lease.ms

/** For a watcher, which is in no hurry: it waits out a heartbeat, so that a wrong clock cannot make it end a live run. */
export const looksDead = (lease: Lease | undefined, now: number, elapsed: number): boolean =>
  lease === undefined || lease.ours || elapsed - lease.seenAt >= (isWellPast(lease, now) ? lease.ms * 0.6 : lease.ms)
