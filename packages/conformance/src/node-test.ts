/** The kit in `node:test`. */
import { describe, test } from "node:test"
import { suiteOf } from "./cases.ts"
import type { Options } from "./run.ts"

/** Adds one test for each rule. The target is an adapter module's path or URL, or a store URL with a `resolver`. */
export const conformance = (target: string | URL, options: Options = {}): void => {
  const { title, cases } = suiteOf(target, options)
  void describe(title, () => {
    for (const { name, run } of cases) void test(name, (context) => run((reason) => context.skip(reason)))
  })
}
