/** Editing a message and asking for another answer are both branches. Nothing is overwritten. */
import { fromUrl } from "@counterfoil/adapters/url"
import { connect, textOf } from "@counterfoil/core/promise"
import { scriptedModel } from "@counterfoil/core/testing"

const model = scriptedModel(["Lisbon.", "Porto.", "Oslo."])
await using client = await connect({ store: fromUrl("memory:"), agent: { model } })
const session = await client.open()
const show = async (label: string): Promise<void> =>
  console.log(label, (await session.messages()).map(textOf).join(" "))

await session.run("Name a warm city.").done
await show("First:")
const [question] = (await session.transcript()).entries

// Regenerate: go back to the question, which the model now owes an answer.
await session.branch(question?.id)
await session.resume().done
await show("Regenerated:")

// Edit: go back to just before the question, and ask another.
await session.branch(question?.parentId)
await session.run("Name a cold city.").done
await show("Edited:")

console.log(`The tree keeps all ${(await session.entries()).length} entries.`)
