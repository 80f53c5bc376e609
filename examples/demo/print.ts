import { styleText } from "node:util"
import type { Entry, Part } from "@counterfoil/core/promise"

/** Starts a step of the demo. */
export const heading = (text: string): void => console.log(`\n${styleText("bold", text)}`)

/** Prints one labelled line. */
export const line = (label: "receipt" | "stored" | "publish", text: string): void =>
  console.log(
    `  ${styleText(label === "publish" ? "magenta" : label === "receipt" ? "green" : "dim", label.padEnd(8))} ${text}`,
  )

/** Prints what happened outside the library. */
export const note = (text: string): void => console.log(`  ${styleText("yellow", text)}`)

const said = (part: Part): string => {
  if (part.type === "tool-call") return `${part.name}(${JSON.stringify(part.params)})`
  return part.type === "tool-result"
    ? `${part.name} -> ${JSON.stringify(part.result)}`
    : "text" in part
      ? part.text
      : ""
}

/** An entry on one line. */
export const describe = (entry: Entry): string =>
  entry.type === "message"
    ? `${entry.id}  ${entry.message.role.padEnd(9)}  ${entry.message.content.map(said).join(", ")}`
    : `${entry.id}  ${entry.type}`
