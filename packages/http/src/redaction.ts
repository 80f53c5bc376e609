/** What a client may see. Entries are rebuilt from named fields, so a field that is added later stays behind. */
import type { Entry, Json, Part, RunItem, RunState } from "@counterfoil/core/events"
import { refusalFor } from "./Refusal.ts"

/** A tool's error is whatever it threw. The model gets it, and a client does not. */
const shownResult = (result: Json, status: string | undefined): Json =>
  status === "error" ? "The tool failed." : result

const shownPart = (part: Part): Array<Part> => {
  switch (part.type) {
    case "text":
    case "reasoning":
      return [{ type: part.type, text: part.text }]
    case "file": {
      const { type, mediaType, fileName, data = "", url } = part
      return [
        { type, mediaType, ...(fileName !== undefined && { fileName }), ...(url === undefined ? { data } : { url }) },
      ]
    }
    case "tool-call":
      return [{ type: part.type, id: part.id, name: part.name, params: part.params }]
    case "tool-result": {
      const { type, id, name, result, status, position } = part
      const marks = { ...(status !== undefined && { status }), ...(position !== undefined && { position }) }
      return [{ type, id, name, result: shownResult(result, status), ...marks }]
    }
    default:
      return []
  }
}

const shownEntry = (entry: Entry): Array<Entry> => {
  const node = { id: entry.id, ...(entry.parentId !== undefined && { parentId: entry.parentId }), at: entry.at }
  switch (entry.type) {
    case "message": {
      const { role, content } = entry.message
      if (entry.meta === true || role === "system") return []
      const message = { role, content: content.flatMap(shownPart) }
      return [{ ...node, type: entry.type, message, ...(entry.partial === true && { partial: true }) }]
    }
    case "custom":
      return [{ ...node, type: entry.type, kind: entry.kind, data: entry.data }]
    case "compaction":
      // A summary may retell meta and system messages.
      return [{ ...node, type: entry.type, summary: "" }]
    default:
      return []
  }
}

/** The entries that a client may see, as it may see them. */
export const shownEntries = (entries: ReadonlyArray<Entry>): Array<Entry> => entries.flatMap(shownEntry)

const shownError = (tag: string): { kind: string; message: string } => {
  const { kind, message } = refusalFor(tag)
  return { kind, message }
}

/** An item as a client may see it, if it may. */
export const shownItem = (item: RunItem): RunItem | undefined => {
  const { event, receipt } = item
  if (event._tag === "Unknown") return undefined
  if (event._tag === "ToolResult")
    return { ...item, event: { ...event, output: shownResult(event.output, event.status) } }
  if (event._tag === "RunFailed") {
    const { kind, message } = shownError(event.errorKind)
    return { ...item, event: { ...event, errorKind: kind, error: message } }
  }
  if (receipt === undefined) return item
  const entries = shownEntries(receipt.entries)
  if (entries.length === 0 && event._tag === "MessageCompleted") return undefined
  return { ...item, receipt: { entries, leafId: receipt.leafId } }
}

/** A run's state as a client may see it. */
export const shownState = (state: RunState): RunState =>
  state.error === undefined ? state : { ...state, error: shownError(state.error.kind) }
