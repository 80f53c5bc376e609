/** Store calls as data, so that they can be traced, replayed against the reference and sent to another process. */
import type { LogRecord, Page, Range, Row, StoreError, StoreService } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"

/** One of the seven operations, with its arguments in their order. */
export type Call =
  | { readonly op: "putSession"; readonly row: Row; readonly expected: string | undefined }
  | { readonly op: "getSession"; readonly id: string }
  | { readonly op: "listSessions"; readonly page: Page }
  | { readonly op: "deleteSession"; readonly id: string; readonly version: string }
  | ({ readonly op: "append"; readonly log: string } & LogRecord)
  | { readonly op: "read"; readonly log: string; readonly range: Range }
  | { readonly op: "deleteLog"; readonly log: string }

/** Makes a call. Nothing is known of the answer, since the adapter is on trial. */
export type Send = (call: Call) => Effect.Effect<unknown, StoreError>

/** The range that holds every record of a log. */
export const everything: Range = { from: 0, to: Number.MAX_SAFE_INTEGER, limit: 100_000, reverse: false }

/** Makes a call on a store. The store gets copies, so that it cannot change the call. */
export const perform = (store: StoreService, call: Call): Effect.Effect<unknown, StoreError> =>
  Effect.suspend((): Effect.Effect<unknown, StoreError> => {
    switch (call.op) {
      case "putSession":
        return store.putSession({ ...call.row }, call.expected)
      case "getSession":
        return store.getSession(call.id)
      case "listSessions":
        return store.listSessions({ ...call.page })
      case "deleteSession":
        return Effect.asVoid(store.deleteSession(call.id, call.version))
      case "append":
        return store.append(call.log, call.seq, call.data)
      case "read":
        return store.read(call.log, { ...call.range })
      case "deleteLog":
        return Effect.asVoid(store.deleteLog(call.log))
    }
  })
