/** Comparing a stored session with its lossless lines. */
import { isDeepStrictEqual } from "node:util"
import * as Archive from "@counterfoil/core/archive"
import type { Store } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { LogError } from "./path.ts"

/** Whether the stored session has exactly these lines. Only its last is an `end` line, so lengths cannot differ unseen. */
export const holds = <E, R>(
  id: string,
  lines: Stream.Stream<unknown, E, R>,
): Effect.Effect<boolean, E | LogError, R | Store> =>
  Stream.zipWith(Archive.read(id), lines, (stored, given) =>
    isDeepStrictEqual(stored, given) ? stored.type : "other",
  ).pipe(
    Stream.takeUntil((type) => type === "other"),
    Stream.runFold(
      () => false,
      (_, type) => type === "end",
    ),
  )
