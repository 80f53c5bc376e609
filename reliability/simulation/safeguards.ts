/** Takes a safeguard out of core as its source is loaded, to show that the simulation notices. No file changes. */
import { registerHooks } from "node:module"

interface Edit {
  /** Under packages/core/src. */
  readonly file: string
  readonly find: string
  readonly put: string
}

/** What is rewritten to take each safeguard out. */
export const SAFEGUARDS: Readonly<Record<string, ReadonlyArray<Edit>>> = {
  // A writer no longer knows its own record in a slot that is taken.
  "token-check": [{ file: "log/append.ts", find: "slot.data === data", put: "false" }],
  // A writer no longer confirms the row after a commit.
  "row-check": [
    { file: "log/Log.ts", find: "Effect.catchTag(confirmWrite(db, row),", put: "Effect.catchTag(Effect.void," },
  ],
  // Readers no longer compare a commit's link with the commit before it.
  chain: [
    { file: "log/chain.ts", find: "piece.previous !== this.token", put: "false" },
    { file: "log/chain.ts", find: "(this.#finished ? piece.token : piece.previous) !== above.previous", put: "false" },
  ],
  // A holder no longer checks that its run is the one that has the gate.
  fence: [
    {
      file: "session/Holder.ts",
      find: "const run = this.head\n",
      put: "const run = this.head ?? (log.head.run && { ...log.head.run, id: this.runId })\n",
    },
  ],
  // A delete no longer marks the row before it deletes the log.
  "deleting-state": [
    {
      file: "session/removal.ts",
      find: 'moveRow(client.db, row, "deleting")',
      put: 'Effect.succeed({ ...row, state: "deleting" })',
    },
  ],
}

/** Call it before core is imported. It gives a function that throws unless every edit has been made since. */
export const takeOut = (edits: ReadonlyArray<Edit>): (() => void) => {
  const left = new Set(edits)
  registerHooks({
    load: (url, context, next) => {
      const loaded = next(url, context)
      const here = edits.filter(({ file }) => url.endsWith(`/packages/core/src/${file}`))
      if (here.length === 0) return loaded
      let source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source)
      for (const edit of here) {
        const pieces = source.split(edit.find)
        if (pieces.length === 2) left.delete(edit)
        source = pieces.join(edit.put)
      }
      return { ...loaded, source }
    },
  })
  return () => {
    for (const { file, find } of left) {
      throw new Error(`${file} no longer has exactly one ${JSON.stringify(find)}. Update simulation/safeguards.ts.`)
    }
  }
}
