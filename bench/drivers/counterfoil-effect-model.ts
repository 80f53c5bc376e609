/** Counterfoil with a model that goes through Effect's `LanguageModel`, which decodes every delta by its Schema. */
import { scriptedModel } from "@counterfoil/core/testing"
import type { Connection, Script, StoreName, Target } from "../contract.ts"
import { connectWith, neutral } from "./counterfoil.ts"

export { setup } from "./counterfoil.ts"

export const stores: ReadonlyArray<StoreName> = ["memory", "sqlite"]

/** The deltas arrive one at a time, as they do for the peers. */
async function* oneByOne(deltas: ReadonlyArray<string>): AsyncGenerator<string> {
  yield* deltas
}

export const connect = (target: Target, script: Script): Promise<Connection> => {
  const model = scriptedModel(
    async ({ messages }) => {
      const { call, deltas } = await script.respond(neutral(messages))
      return call
        ? { calls: [{ id: call.callId, name: script.tool.name, params: call.args }] }
        : { text: oneByOne(deltas) }
    },
    { record: false },
  )
  return connectWith(model, target, script)
}
