/** Runs one part, and prints its figures as JSON Lines. */
import { parts } from "./parts.ts"

const [name = "", size, folder = ""] = process.argv.slice(2)
const part = await parts[name]?.()
if (part === undefined) throw new Error(`There is no part named ${name}`)
await part((figure) => console.log(JSON.stringify(figure)), { small: size === "small", folder })
