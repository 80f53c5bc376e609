/** A store in one SQLite file, on `node:sqlite`. Any number of processes on one machine can share it. */
import { resolve } from "node:path"
import type { Store, StoreError } from "@counterfoil/core/store"
import type * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import { batched } from "./batch.ts"
import {
  type Connect,
  connectOnce,
  type CreateOptions,
  layerOf,
  layerOfConfig,
  misconfigured,
  pause,
} from "./connection.ts"
import { drainMs, emptyWal, errorAt, isBusy, open, transaction, walInUse } from "./sqlite/file.ts"
import { tablesOf } from "./sqlite/tables.ts"

/** Where the database is. */
export interface Options extends CreateOptions {
  /** The file, on a local disk, in a folder that exists. */
  readonly path: string
}

/** Connects to a file. Each build of the layer is one more connection. */
export const layer = (options: Options): Layer.Layer<Store, StoreError> => layerOf(connect(options))

/** {@link layer}, with options from `Config`. */
export const layerConfig = (config: Config.Wrap<Options>): Layer.Layer<Store, StoreError | Config.ConfigError> =>
  layerOfConfig(config, layer)

/** Connects to `sqlite:FILE`. What follows the colon, or `://`, is the path as it stands. */
export const layerUrl = (url: string, options?: CreateOptions): Layer.Layer<Store, StoreError> =>
  layer({ ...options, path: url.replace(/^sqlite:(\/\/)?/i, "") })

/** Creates the file and its tables if they are missing. Rejects with a `StoreError`. */
export const setup = (options: Options): Promise<void> => connectOnce(connect({ ...options, create: true }))

/** How long a call waits for other connections, and the longest pause between its tries. */
const busy = { waitMs: 5000, pauseMs: 10 }

/** Tries again while the file is busy. */
const patiently = <A>(call: Effect.Effect<A, StoreError>, since?: number): Effect.Effect<A, StoreError> =>
  Effect.catchIf(call, isBusy, (error) => {
    const first = since ?? performance.now()
    const waitedMs = performance.now() - first
    if (waitedMs >= busy.waitMs) return Effect.fail(error)
    return Effect.flatMap(pause(Math.min(1 + Math.floor(waitedMs / 8), busy.pauseMs)), () => patiently(call, first))
  })

const connect = ({ path, create = true }: Options): Connect =>
  Effect.gen(function* () {
    if (path === "" || path === ":memory:") {
      return yield* misconfigured('SQLite needs a file, as in "sqlite:counterfoil.db". For no file, use "memory:".')
    }
    const file = resolve(path)
    const toError = errorAt(file)
    const attempt = <A>(call: () => A): Effect.Effect<A, StoreError> =>
      patiently(Effect.try({ try: call, catch: toError }))

    const db = yield* Effect.acquireRelease(
      attempt(() => open(file, create)),
      (opened) => Effect.sync(() => opened.close()),
    )
    const tables = tablesOf(db)

    const commit = batched<() => boolean, boolean>((writes) => {
      let culprit = false
      const blaming = (write: () => boolean): boolean => {
        culprit = true
        const result = write()
        culprit = false
        return result
      }
      try {
        const results = transaction(db, () => writes.map(blaming))
        return (_, index) => Effect.succeed(results[index] === true)
      } catch (cause) {
        if (!culprit) throw cause
        // One write threw, and all were rolled back. Each now answers for itself.
        return (write) => Effect.try({ try: () => transaction(db, write), catch: toError })
      }
    }, toError)
    const write = (work: () => boolean, characters?: number): Effect.Effect<boolean, StoreError> =>
      patiently(commit(work, characters))
    const inSteps = Effect.fnUntraced(function* (step: () => boolean) {
      while (yield* write(step));
    })

    // Against a reader that stays, most of the time is left to the event loop and to writers.
    const yieldAndFail = Effect.andThen(
      pause(3 * drainMs),
      Effect.failSync(() => toError(walInUse())),
    )
    const checkpoint = batched<void, void>(() => {
      const emptied = emptyWal(db)
      return () => (emptied ? Effect.void : yieldAndFail)
    }, toError)
    // It runs even when nothing was deleted: an earlier try may have deleted, and then found the log in use.
    const finishErasing = Effect.andThen(inSteps(tables.shrink), patiently(checkpoint()))

    return {
      maxRecordBytes: 2 ** 20,
      putSession: (row, expected) => write(() => tables.putSession(row, expected)),
      getSession: (id) => attempt(() => tables.getSession(id)),
      listSessions: (page) => attempt(() => tables.listSessions(page)),
      deleteSession: (id, version) =>
        Effect.andThen(
          write(() => tables.deleteSession(id, version)),
          finishErasing,
        ),
      append: (log, seq, data) => write(() => tables.append(log, seq, data), data.length),
      read: (log, range) => attempt(() => tables.read(log, range)),
      deleteLog: (log) =>
        Effect.andThen(
          inSteps(() => tables.erase(log)),
          finishErasing,
        ),
    }
  })
