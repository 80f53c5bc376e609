/** The process that carries on. It shares nothing with the first but the database. */
import { fromUrl } from "@counterfoil/adapters/url"
import { connect, type Run } from "@counterfoil/core/promise"
import { supportAgent } from "./agent.ts"
import { describe, heading, line, note } from "./print.ts"

const [url = "", ids = ""] = process.argv.slice(2)

const show = async (run: Run): Promise<void> => {
  for await (const { receipt } of run) for (const entry of receipt?.entries ?? []) line("receipt", describe(entry))
}

heading("2. A new process opens the session.")
await using client = await connect({
  store: fromUrl(url),
  agent: supportAgent(async () => "Friday"),
  publisher: (event) => line("publish", `${event._tag.padEnd(17)} ${event.sessionId}`),
})
const session = await client.open("user-42")
const stored = await session.entries()
for (const entry of stored) line("stored", describe(entry))
const receipted = ids.split(",")
const found = receipted.filter((id) => stored.some((entry) => entry.id === id))
note(`${found.length} of ${receipted.length} receipted entries are here`)
if (found.length < receipted.length) process.exitCode = 1

heading("3. It resumes the run. find_order has its result, so only track_parcel runs again.")
await show(session.resume())
const answer = session.leafId
await session.run("Can I change the address?").done

heading("4. It branches to ask something else, forks, and compacts. The Publisher hears of each.")
await session.branch(answer)
await show(session.run("Can you leave it next door?"))
const copy = await session.fork({ id: "user-42-copy" })
const before = (await copy.messages()).length
await copy.compact({ keepTurns: 1 })
const { entries } = await copy.transcript()
note(
  `the model now sees ${(await copy.messages()).length} messages, not ${before}; the transcript has all ${entries.length} entries\n`,
)
