/** What providers demand of a prompt. It is written apart from core's view, so that it can judge it. */
import type * as Prompt from "effect/ai/Prompt"

/** Why a provider would refuse these messages, or `undefined` if it would take them. */
export const promptProblem = (messages: ReadonlyArray<Prompt.Message>): string | undefined => {
  const turns = messages.filter((message) => message.role !== "system")
  if (turns[0]?.role !== "user") return "it does not open with a user message"
  if (turns.at(-1)?.role === "assistant") return "it ends with the model's own words"
  const open = new Set<string>()
  for (const { role, content } of turns) {
    if (content.length === 0) return `a ${role} message is empty`
    if (role !== "tool" && open.size > 0) return `the call ${[...open][0]} is not followed by its result`
    for (const part of content) {
      if (part.type === "text" && part.text.trim() === "") return `a ${role} message has blank text`
      if (part.type === "tool-call") open.add(part.id)
      if (part.type === "tool-result" && !open.delete(part.id)) return `the result ${part.id} follows no call`
    }
  }
  return open.size > 0 ? `the call ${[...open][0]} has no result` : undefined
}
