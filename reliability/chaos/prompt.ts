import type * as Prompt from "effect/ai/Prompt"
import { flawIn } from "../simulation/prompts.ts"

/** Why a provider would refuse to answer these messages, or `undefined` if it would answer. */
export const promptProblem = (messages: ReadonlyArray<Prompt.Message>): string | undefined => {
  const turns = messages.filter((message) => message.role !== "system")
  if (turns[0]?.role !== "user") return "it does not open with a user message"
  if (turns.at(-1)?.role === "assistant") return "it ends with the model's own words"
  return flawIn(turns)
}
