import type { Slice } from "../wire.ts"
import { arrange, button, h, problem } from "./dom.ts"
import { number } from "./format.ts"

/** What a pane shows. */
export interface PaneOptions<A> {
  readonly name: string
  readonly title: string
  /** What it says when the list is empty. */
  readonly empty: string
  /** The page that starts at `from`, or the last. */
  readonly load: (from: number | undefined) => Promise<Slice<A>>
  readonly render: (item: A) => HTMLElement
  /** Items with the same key look the same. It is their JSON unless given. */
  readonly key?: (item: A) => string
}

/** One page of a long list. On its last page it follows the list as it grows. */
export class Pane<A> {
  readonly element: HTMLElement
  readonly #options: PaneOptions<A>
  readonly #body: HTMLElement
  readonly #range = h("span", "range")
  readonly #pager: HTMLElement
  #from: number | undefined
  #shown: Slice<A> | undefined
  #elements = new Map<string, HTMLElement>()
  #asked = 0

  constructor(options: PaneOptions<A>) {
    const { name, title } = options
    this.#options = options
    this.#body = h(
      "div",
      { class: "body", tabindex: 0, role: "group", "aria-label": title },
      h("p", "quiet", "Reading…"),
    )
    const turn = (pages: number) => (): void => {
      if (this.#shown === undefined) return
      const { from, size, total } = this.#shown
      const next = Math.max(0, from + pages * size)
      this.#from = next + size >= total ? undefined : next
      void this.refresh(pages === -1 || pages === Infinity ? "bottom" : "top")
    }
    this.#pager = h(
      "span",
      { class: "pager", hidden: "" },
      button("«", turn(-Infinity), "First page"),
      button("‹", turn(-1), "Previous page"),
      button("›", turn(1), "Next page"),
      button("»", turn(Infinity), "Last page"),
    )
    const header = h("header", {}, h("h2", {}, title), this.#range, this.#pager)
    this.element = h("section", { class: "pane", id: name }, header, this.#body)
  }

  /** Shows the end of the list. */
  toEnd(): Promise<void> {
    this.#from = undefined
    return this.refresh("bottom")
  }

  /** Reads the page again. Items that have not changed keep their elements, and with them what was unfolded. */
  async refresh(scroll?: "top" | "bottom"): Promise<void> {
    const { load, render, empty, key = JSON.stringify } = this.#options
    const body = this.#body
    const asked = ++this.#asked
    const [answer] = await Promise.allSettled([load(this.#from)])
    if (asked !== this.#asked) return
    if (answer.status === "rejected") return arrange(body, [problem(answer.reason)])

    const { from, total, items } = (this.#shown = answer.value)
    const follows = this.#from === undefined && body.scrollHeight - body.scrollTop - body.clientHeight < 8
    const before = this.#elements
    this.#elements = new Map(items.map((item) => [key(item), before.get(key(item)) ?? render(item)]))
    arrange(body, total === 0 ? [h("p", "quiet", empty)] : [...this.#elements.values()])
    this.#pager.hidden = items.length === total
    this.#range.textContent = this.#pager.hidden
      ? ""
      : `${number(from + 1)}–${number(from + items.length)} of ${number(total)}`
    if (scroll === "top") body.scrollTop = 0
    else if (scroll === "bottom" || follows) body.scrollTop = body.scrollHeight
  }
}
