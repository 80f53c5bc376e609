/** Runs over HTTP. `@counterfoil/http/effect` makes the same handler from the `Store` in context. */
export { createHandler } from "./handler.ts"
export type { Action, Handler, HandlerOptions, Options, Verdict } from "./options.ts"
