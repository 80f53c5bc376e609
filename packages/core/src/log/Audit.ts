import { checkpointIn } from "./checkpoint.ts"
import type { Commit } from "./Commit.ts"
import { Damage } from "./damage.ts"
import { advance, EMPTY, type Head } from "./Head.ts"

/** Checks what no single record shows: that the entries form a tree, and that checkpoints agree with it. */
export class Audit {
  head: Head = EMPTY
  commits = 0
  readonly #ids = new Set<string>()

  get entries(): number {
    return this.#ids.size
  }

  /** Takes the next commit. Throws `Damage`. */
  add(commit: Commit): void {
    const { seq, entries, facts, body } = commit
    const known = (id: string | undefined): void => {
      if (id !== undefined && !this.#ids.has(id))
        throw new Damage(seq, `names the entry ${JSON.stringify(id)}, which is not before it`)
    }
    for (const entry of entries) {
      known(entry.parentId)
      if (entry.type === "compaction") known(entry.firstKeptId)
      if (this.#ids.has(entry.id)) throw new Damage(seq, `repeats the entry ${JSON.stringify(entry.id)}`)
      this.#ids.add(entry.id)
    }
    known(facts.from ?? undefined)
    this.head = advance(this.head, commit)
    this.commits += 1
    if ((checkpointIn(body, seq) ?? this.head).leafId !== this.head.leafId)
      throw new Damage(seq, "has a checkpoint with the wrong leaf")
  }
}
