/** Events, entries and the fold over them. Nothing here touches a store or a model, so a browser can import it. */
export { AgentEvent, type EventHandlers, type EventOf, type RunItem, type TerminalEvent } from "./data/AgentEvent.ts"
export type { Input, NewCustom, NewEntry, NewMessage, NewPart } from "./data/admission.ts"
export { type CustomKind, customKind } from "./data/CustomKind.ts"
export type { CompactionEntry, CustomEntry, Entry, MessageEntry, Receipt } from "./data/Entry.ts"
export type { Json } from "./data/Json.ts"
export { type Message, type Part, textOf } from "./data/Message.ts"
export { type Approval, type PendingCall, RunState } from "./data/RunState.ts"
export type { Usage } from "./data/Usage.ts"
