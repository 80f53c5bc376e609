/** Finding the forks of a session. Only a child names its parent, so that takes a pass over the list of sessions. */
import * as Archive from "@counterfoil/core/archive"
import * as Session from "@counterfoil/core/session"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { counted } from "../terminal/text.ts"
import type { Reading, Replica } from "./Replica.ts"
import type { Node, Tree } from "./Tree.ts"

const MAX_SESSIONS = 20_000
const MAX_FORKS = 100

/** A fork keeps the ids of the entries that it copied, so it left at the last one that its parent has too. */
const pointOf = (tree: Tree, id: string): Reading<Node | undefined> =>
  Effect.suspend(() => {
    let point: Node | undefined
    return Stream.runForEachWhile(Archive.changes(id), ({ entries }) =>
      Effect.sync(() =>
        entries.every((entry) => {
          const node = tree.find(entry.id)
          if (node !== undefined) point = node
          return node !== undefined
        }),
      ),
    ).pipe(
      // A damaged fork is still drawn, and its own page says what is wrong.
      Effect.catchTag(["LogCorrupt", "UnsupportedFormat", "SessionNotFound"], () => Effect.void),
      Effect.map(() => point),
    )
  })

/** Adds to the replica's forks. The answer says what was left out, if anything may have been. */
export const findForks = (replica: Replica): Reading<string | undefined> =>
  Effect.gen(function* () {
    replica.soughtForks = true
    const { sessions, next } = yield* Session.list({ limit: MAX_SESSIONS })
    const children = sessions.filter(({ parentId }) => parentId === replica.id)
    for (const { id } of children.slice(0, MAX_FORKS)) {
      if (!replica.forks.has(id)) replica.forks.set(id, yield* pointOf(replica.tree, id))
    }
    if (children.length > MAX_FORKS) return `Only the first ${MAX_FORKS} forks are drawn.`
    return next && `Only forks among the first ${counted(MAX_SESSIONS, "session")} are drawn.`
  })
