/** Times every verb, route and command on SQLite, at a usual size and at ten times that. See README.md. */
import { timeCommands, timeStarts } from "./wide/command.ts"
import { timeHttp } from "./wide/http.ts"
import { timeVerbs } from "./wide/verbs.ts"

const parts = new Map([
  ["verbs", timeVerbs],
  ["http", timeHttp],
  ["commands", timeCommands],
  ["starts", timeStarts],
])

for (const name of process.argv.length > 2 ? process.argv.slice(2) : parts.keys()) {
  const time = parts.get(name)
  if (time === undefined) throw new Error(`"${name}" is not one of ${[...parts.keys()].join(", ")}.`)
  await time()
}
