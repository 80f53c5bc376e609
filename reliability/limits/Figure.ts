/** One measurement, and whether it is within its bound. */
export interface Figure {
  readonly name: string
  readonly value: string
  readonly ok: boolean
  /** It depends on how busy the machine is. */
  readonly timed?: boolean
}

/** Takes each figure as it is measured. */
export type Report = (figure: Figure) => void

/** A part of the check. `folder` is an empty one of its own. */
export type Part = (report: Report, options: { readonly small: boolean; readonly folder: string }) => Promise<void>

/** A mebibyte. */
export const MIB = 2 ** 20

/** Bytes as text. */
export const inMib = (bytes: number): string => `${(bytes / MIB).toFixed(1)} MiB`

/** A count as text. */
export const counted = (count: number): string => count.toLocaleString("en")
