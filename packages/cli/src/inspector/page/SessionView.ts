import type { Card, Summary } from "../wire.ts"
import { ask, linkTo } from "./ask.ts"
import { renderCard } from "./card.ts"
import { arrange, h, problem } from "./dom.ts"
import { count, time, tokens } from "./format.ts"
import { Pane } from "./Pane.ts"
import { badge, renderTimeline } from "./timeline.ts"
import { renderTreeRow } from "./treeRow.ts"

const LOOK_EVERY_MS = 400

const factsOf = ({ status, entries, runs, usage, createdAt, parentId }: Summary): Array<HTMLElement> => {
  const spent = tokens(usage)
  const facts = [
    count(entries, "entry", "entries"),
    count(runs, "run"),
    spent && `tokens: ${spent}`,
    createdAt !== undefined && `created ${time(createdAt)}`,
  ]
  return [
    badge(status),
    ...facts.filter(Boolean).map((fact) => h("span", {}, fact)),
    ...(parentId === undefined ? [] : [h("span", {}, "forked from ", h("a", { href: linkTo(parentId) }, parentId))]),
  ]
}

/** One session. It keeps itself up to date for as long as it is in the document. */
export class SessionView {
  readonly id: string
  readonly element: HTMLElement
  #leaf: string | undefined
  readonly #facts = h("div", "facts")
  readonly #alerts = h("div", "alerts")
  readonly #panes

  constructor(id: string, leaf: string | undefined) {
    this.id = id
    this.#leaf = leaf
    const cards = (name: "transcript" | "model", title: string): Pane<Card> =>
      new Pane({
        name,
        title,
        empty: "Nothing has been said.",
        load: (from) => ask(name, { id, leaf: this.#leaf, from }),
        render: (card) => renderCard(id, card),
        // A message's `ref` holds the leaf, which moves while the message stays the same.
        key: (card) => JSON.stringify(name === "model" ? [this.#leaf, { ...card, ref: "" }] : card),
      })
    this.#panes = {
      tree: new Pane({
        name: "tree",
        title: "Tree",
        empty: "",
        load: (from) => ask("tree", { id, leaf: this.#leaf, from }),
        render: (row) => renderTreeRow(id, row),
      }),
      transcript: cards("transcript", "Transcript"),
      model: cards("model", "Model’s view"),
      runs: new Pane({
        name: "runs",
        title: "Runs",
        empty: "This session has had no run.",
        load: (from) => ask("runs", { id, from }),
        render: (run) => renderTimeline(id, run),
      }),
    }
    this.element = h(
      "main",
      {},
      h("header", {}, h("h1", { title: id }, id), this.#facts),
      this.#alerts,
      h("div", "panes", ...Object.values(this.#panes).map(({ element }) => element)),
    )
  }

  /** Shows the path that ends at an entry, or at the newest. */
  choose(leaf: string | undefined): void {
    const { tree, transcript, model } = this.#panes
    this.#leaf = leaf
    void Promise.all([tree.refresh(), transcript.toEnd(), model.toEnd()])
  }

  /** Asks what has changed, until the element leaves the document. A hidden tab draws no frames, and so asks nothing. */
  async follow(): Promise<void> {
    let seen: string | undefined
    while (this.element.isConnected) {
      const [answer] = await Promise.allSettled([ask("summary", { id: this.id })])
      const version = answer.status === "fulfilled" ? answer.value.version : String(answer.reason)
      if (version !== seen) await this.#show(answer)
      if (answer.status === "fulfilled" && (seen === undefined || !answer.value.soughtForks)) void this.#seekForks()
      // Nothing can follow damage, and with nobody asking, the server lets go of its copy.
      if (answer.status === "fulfilled" && answer.value.damage !== undefined) return
      seen = version
      await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), LOOK_EVERY_MS))
    }
  }

  async #show(answer: PromiseSettledResult<Summary>): Promise<void> {
    this.element.classList.toggle("unreadable", answer.status === "rejected")
    if (answer.status === "rejected") {
      arrange(this.#facts, [])
      return arrange(this.#alerts, [problem(answer.reason)])
    }
    const { damage } = answer.value
    arrange(this.#facts, factsOf(answer.value))
    arrange(this.#alerts, damage === undefined ? [] : [problem(`${damage} Only what comes before that is shown.`)])
    await Promise.all(Object.values(this.#panes).map((pane) => pane.refresh()))
  }

  async #seekForks(): Promise<void> {
    const { tree } = this.#panes
    const [answer] = await Promise.allSettled([ask("forks", { id: this.id })])
    const caveat = answer.status === "fulfilled" ? answer.value.caveat : "The forks could not be listed."
    tree.element.querySelector("footer")?.remove()
    if (caveat !== undefined) tree.element.append(h("footer", "quiet", caveat))
    await tree.refresh()
  }
}
