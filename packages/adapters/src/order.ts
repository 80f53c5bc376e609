/** Session ids in UTF-8 byte order, which differs from JavaScript's own above U+D7FF. */
import type { Page } from "@counterfoil/core/store"

const rank = (text: string, index: number): number => text.codePointAt(index) ?? -1

/** Compares by code point, which is the order of the UTF-8 bytes. */
export const compareIds = (a: string, b: string): number => {
  let index = 0
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++
  return rank(a, index) - rank(b, index)
}

/** No id continues past this: it is 512 bytes of the last code point. */
const ceiling = "\u{10FFFF}".repeat(128)

/** The ids of a page as one inclusive range, for an index to seek. No id holds U+0001, so it marks "just after". */
export const idRange = ({ prefix, after = "" }: Page): { readonly low: string; readonly high: string } => ({
  low: compareIds(after, prefix) < 0 ? prefix : `${after}\u0001`,
  high: prefix + ceiling,
})
