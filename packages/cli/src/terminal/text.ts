/** Stored text as a terminal may see it. */

// Control characters drive a terminal, and the others reorder or break the line that they are on.
const UNSAFE = /[\p{Cc}\u202a-\u202e\u2066-\u2069\u2028\u2029]/gu

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`

/** Spells out every character that a terminal would obey. In JSON text, this keeps the value. */
export const oneLine = (text: string): string => text.replace(UNSAFE, escaped)

/** The same, but line ends and tabs stay. */
export const printable = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(UNSAFE, (char) => (char === "\n" || char === "\t" ? char : escaped(char)))

/** A value as JSON text. */
export const jsonText = (value: unknown): string => oneLine(JSON.stringify(value))

/** A value as a line of JSON Lines. */
export const jsonLine = (value: unknown): string => `${jsonText(value)}\n`

/** The start of a text, on one line. */
export const preview = (text: string, length: number): string => {
  const flat = text
    .slice(0, 4 * length)
    .replace(/\s+/g, " ")
    .trim()
  return oneLine(flat.length > length ? `${flat.slice(0, length - 1).toWellFormed()}…` : flat)
}

/** A number with its noun: `1 session`, `1,384 messages`. */
export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? one : many}`

/** A time in UTC, to the second. */
export const timeOf = (ms: number): string => new Date(ms).toJSON()?.replace(/\.\d+Z$/, "Z") ?? String(ms)
