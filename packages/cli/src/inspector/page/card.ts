/** An entry or a message. */
import type { Block, Card } from "../wire.ts"
import { addressOf, ask, type Query } from "./ask.ts"
import { button, h, problem } from "./dom.ts"
import { count, time } from "./format.ts"

const blockOf = ({ kind, label, note, failed, text, length }: Block, query: Query): HTMLElement => {
  const content = h("div", "text", text)
  const head = kind !== "text" && h("div", "head", h("span", "kind", kind), h("b", {}, label), h("span", "note", note))
  const element = h("div", `block ${kind}-block${failed ? " failed" : ""}`, head, content)
  let shown = text.length
  let busy = false
  const invitation = (): string => `Show more (${count(length - shown, "character")} left)`
  const extend = async (): Promise<void> => {
    if (busy) return
    busy = true
    try {
      const { text: piece } = await ask("text", { ...query, from: shown })
      content.append(piece)
      shown += piece.length
      more.textContent = invitation()
      if (shown < length) return
      element.closest<HTMLElement>(".body")?.focus({ preventScroll: true })
      more.remove()
    } catch (error) {
      element.append(problem(error))
    } finally {
      busy = false
    }
  }
  const more = button(invitation(), () => void extend())
  if (shown < length) element.append(more)
  return element
}

/** The card's element. Long text comes a piece at a time, and the JSON link saves all of it. */
export const renderCard = (id: string, { ref, role, position, at, marks, blocks }: Card): HTMLElement => {
  const query = { id, ...Object.fromEntries(new URLSearchParams(ref)) }
  return h(
    "article",
    { class: "card", "data-role": role },
    h(
      "header",
      {},
      h("h3", {}, role),
      ...marks.map((mark) => h("span", "tag", mark)),
      h("span", "when", at === undefined ? "" : time(at)),
      h("a", { href: addressOf("whole", query), download: `${position}.json`, title: "Save as JSON" }, `#${position}`),
    ),
    ...blocks.map((block, index) => blockOf(block, { ...query, block: index })),
  )
}
