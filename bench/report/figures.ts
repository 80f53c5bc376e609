/** How numbers are printed. */

/** Three significant digits, or all the digits before the point. */
export const figure = (value: number): string =>
  value.toLocaleString("en-US", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 })

/** Rounded against the subject, so that a near miss never reads as its target. */
export const ratio = (value: number, higherIsBetter: boolean): string =>
  `${value.toLocaleString("en-US", { maximumSignificantDigits: 3, roundingMode: higherIsBetter ? "floor" : "ceil" })}x`
