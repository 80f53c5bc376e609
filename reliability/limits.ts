/** Limits and leaks, under a 512 MB heap. It prints its figures, and exits non-zero if one fails. */
import { measure } from "./limits/measure.ts"
import { parts } from "./limits/parts.ts"

const args = process.argv.slice(2)
const names = args.filter((arg) => arg !== "--small")
if (!names.every((name) => Object.hasOwn(parts, name))) {
  console.error(`Usage: limits [--small] [PART…]\nThe parts are ${Object.keys(parts).join(", ")}. The default is all.`)
  process.exit(args.includes("--help") ? 0 : 2)
}

for (const part of names.length > 0 ? names : Object.keys(parts)) {
  console.log(part)
  for await (const { name, value, ok } of measure(part, args.includes("--small") ? "small" : "full")) {
    console.log(`  ${ok ? "ok    " : "FAILED"}  ${name}: ${value}`)
    if (!ok) process.exitCode = 1
  }
}
console.log(`${process.exitCode === 1 ? "FAILED" : "Passed"}, in ${Math.round(performance.now() / 1000)} s`)
