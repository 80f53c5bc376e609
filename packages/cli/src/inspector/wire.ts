/** What the server sends to the page. An entry is named by its number: its place in the log, from 0. */
import type { RunState, Usage } from "@counterfoil/core/events"
import type { SessionPage } from "@counterfoil/core/session"

/** A stretch of a list that has `total` items and pages of `size`. */
export interface Slice<A> {
  readonly from: number
  readonly size: number
  readonly total: number
  readonly items: ReadonlyArray<A>
}

/** A session at a glance. `version` changes whenever anything else that the page shows does. */
export interface Summary {
  readonly version: string
  readonly createdAt: number | undefined
  readonly parentId: string | undefined
  readonly entries: number
  readonly runs: number
  readonly status: RunState["status"]
  readonly usage: Usage
  /** False until `forks` has been asked of the copy that the server now holds. */
  readonly soughtForks: boolean
  /** Why the log cannot be read to its end. */
  readonly damage: string | undefined
}

/** One part of a message, or the start of it. */
export interface Block {
  readonly kind: "text" | "reasoning" | "file" | "call" | "result" | "data"
  readonly label: string
  readonly note: string
  readonly failed: boolean
  readonly text: string
  /** The length of the whole text. */
  readonly length: number
}

/** An entry of the transcript, or a message of the model's view. */
export interface Card {
  /** The query that names it to the `text` route. */
  readonly ref: string
  readonly role: string
  readonly position: number
  readonly at: number | undefined
  readonly marks: ReadonlyArray<string>
  readonly blocks: ReadonlyArray<Block>
}

/** A line of the drawn tree. Lanes count from the left. */
export interface TreeRow {
  readonly kind: "start" | "entry" | "compaction" | "leaf" | "fork"
  /** The entry's number, or the id of the fork. */
  readonly target: number | string | undefined
  readonly role: string
  readonly text: string
  readonly position: number | undefined
  readonly lane: number
  /** It leaves the lane to its left. */
  readonly branches: boolean
  /** Its lane ends here. */
  readonly ends: boolean
  readonly newest: boolean
  readonly onPath: boolean
  /** The lane in which the chosen path goes on below this line. */
  lit: number | undefined
}

/** A stretch of a run. It has no `end` while it goes on, or if the run was lost during it. */
export interface Step {
  readonly kind: "model" | "tool" | "compaction" | "note"
  readonly label: string
  start: number
  end?: number
  /** What went wrong, or what it waits for. */
  trouble?: string
  usage?: Usage
}

/** A run, with those of its steps that start at `firstStep`. */
export interface Timeline {
  readonly runId: string
  readonly position: number
  readonly input: string
  readonly model: string
  readonly status: RunState["status"]
  readonly usage: Usage
  readonly problem: string | undefined
  readonly start: number
  /** The time of its newest commit. */
  readonly end: number
  /** The session's leaf as the run left it. */
  readonly leaf: number | undefined
  readonly firstStep: number
  readonly steps: ReadonlyArray<Step>
}

/** The answer of each route under `/api/`. */
export interface Answers {
  readonly sessions: SessionPage
  readonly summary: Summary
  /** Looks for forks, which then show in the tree. It says so if there may be more. */
  readonly forks: { readonly caveat: string | undefined }
  readonly tree: Slice<TreeRow>
  readonly transcript: Slice<Card>
  readonly model: Slice<Card>
  readonly runs: Slice<Timeline>
  readonly text: { readonly text: string }
  readonly whole: unknown
}
