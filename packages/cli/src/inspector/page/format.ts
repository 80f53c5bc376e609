/** Numbers and times as the page writes them. */
import type { Usage } from "@counterfoil/core/events"

const numbers = new Intl.NumberFormat("en")

/** `1,384` */
export const number = (value: number): string => numbers.format(value)

/** `1 run`, `12 runs` */
export const count = (value: number, one: string, many = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : many}`

/** `340 ms`, `1.25 s`, `4 min 2 s` */
export const duration = (ms: number): string => {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`
  const seconds = Math.round(ms / 1000)
  return ms < 60_000 ? `${(ms / 1000).toFixed(2)} s` : `${number(Math.floor(seconds / 60))} min ${seconds % 60} s`
}

// Swedish writes dates in the order of ISO 8601.
const times = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" })

/** `2027-01-02 10:48:59`, in the browser's time zone. An imported time may be no date at all. */
export const time = (at: number): string => (Number.isNaN(new Date(at).getTime()) ? String(at) : times.format(at))

/** `1,204 in · 86 out`, with only the counts that the provider gave. */
export const tokens = ({ inputTokens, cachedInputTokens, outputTokens, reasoningTokens }: Usage): string =>
  Object.entries({ in: inputTokens, cached: cachedInputTokens, out: outputTokens, reasoning: reasoningTokens })
    .flatMap(([name, value]) => (value === undefined ? [] : [`${number(value)} ${name}`]))
    .join(" · ")
