/** Seeded text that compresses about as well as English, so that no store gains from a repetitive payload. */

/** A source of numbers in [0, 1). */
export type Random = () => number

/** The same numbers for the same seed, in every process. */
export function seeded(seed: string): Random {
  let state = 2166136261
  for (const char of seed) state = Math.imul(state ^ char.charCodeAt(0), 16777619)
  return () => {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    return (state >>> 0) / 2 ** 32
  }
}

const list = (text: string): Array<string> => text.split(" ")
const COMMON = list(
  "the of and to a in is that for it with as was on be by at this not from or have an they which you we can will",
)
const PREFIXES = ["", ...list("re un pre over sub inter mis")]
const SUFFIXES = ["", ...list("s ed ing er able")]
const STEMS = list(
  "order ship account pay check report work load test build plan market design count view print record link form match " +
    "call book list mark open pack point post question read search select sort start stock stream support track train " +
    "trust turn visit watch connect construct credit deliver develop direct draft edit estimat export extend fund group " +
    "heat import index inspect join land launch learn limit lock mail mount number paint perform process program project " +
    "protect reason render request return review sign spell stack talk touch transform treat vent want weight word",
)
const WORDS = PREFIXES.flatMap((prefix) => SUFFIXES.flatMap((suffix) => STEMS.map((stem) => prefix + stem + suffix)))

/** Sentences, exactly `bytes` long. */
export function prose(next: Random, bytes: number): string {
  let text = ""
  while (text.length < bytes) {
    const pool = next() < 0.4 ? COMMON : WORDS
    text += `${pool[Math.floor(next() ** 2 * pool.length)]}${next() < 0.08 ? ". " : " "}`
  }
  return `${text.slice(0, bytes - 1)}.`
}

/** Search results as JSON, exactly `bytes` long. */
export function jsonText(next: Random, bytes: number): string {
  const rows: Array<object> = []
  for (let size = 0; size < bytes - 400; size += JSON.stringify(rows.at(-1)).length + 1) {
    rows.push({
      id: Math.floor(next() * 1e9),
      title: prose(next, 30),
      score: Number(next().toFixed(4)),
      snippet: prose(next, 150),
    })
  }
  return JSON.stringify({ rows, note: prose(next, bytes - JSON.stringify({ rows, note: "" }).length) })
}
