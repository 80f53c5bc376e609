import type { Part } from "./Figure.ts"

/** By name. Each is loaded only in its own process, so that another's modules do not weigh on its heap. */
export const parts: Readonly<Record<string, () => Promise<Part>>> = {
  refusals: async () => (await import("./refusals.ts")).refusals,
  soak: async () => (await import("./soak.ts")).soak,
  leftovers: async () => (await import("./leftovers.ts")).leftovers,
  "long-session": async () => (await import("./long.ts")).long,
}
