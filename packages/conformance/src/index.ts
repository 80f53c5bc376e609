/** The conformance kit: rules that an adapter must pass, a runner and reporters. */
export { jsonLine, junit, markdown, summary, terminal } from "./report.ts"
export type { Group, Result, Rule } from "./Rule.ts"
export { rules } from "./rules/index.ts"
export { type Options, run, SetupError } from "./run.ts"
export type { Timing } from "./trial/Patience.ts"
