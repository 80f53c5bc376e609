import type { Entry } from "@counterfoil/core/events"

/** An entry in its place. */
export interface Node {
  readonly entry: Entry
  /** Its place in the log, from 0. */
  readonly number: number
  /** Its place on its path, from 1. */
  readonly position: number
  readonly parent: Node | undefined
  readonly children: Array<Node>
}

/** Every entry of a session. */
export class Tree {
  /** Oldest first, so a parent comes before its children. */
  readonly nodes: Array<Node> = []
  readonly roots: Array<Node> = []
  /** Where the session goes on. */
  leaf: Node | undefined
  readonly #byId = new Map<string | null | undefined, Node>()

  /** The node of the entry with that id. */
  find(id: string | null | undefined): Node | undefined {
    return this.#byId.get(id)
  }

  /** Takes the next entry of the log. */
  add(entry: Entry): void {
    const parent = this.find(entry.parentId)
    const node: Node = { entry, number: this.nodes.length, position: (parent?.position ?? 0) + 1, parent, children: [] }
    this.nodes.push(node)
    this.#byId.set(entry.id, node)
    ;(parent?.children ?? this.roots).push(node)
  }
}

/** The nodes from the root to this one. */
export const pathTo = (leaf: Node | undefined): Array<Node> => {
  const path: Array<Node> = []
  for (let node = leaf; node !== undefined; node = node.parent) path.push(node)
  return path.reverse()
}
