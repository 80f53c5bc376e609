/** Every rule, in the order in which they run: the simplest first, so that the first failure is the one to read. */
import type { Rule } from "../Rule.ts"
import connections from "./connections.ts"
import durability from "./durability.ts"
import list from "./list.ts"
import listRace from "./listRace.ts"
import logs from "./logs.ts"
import model from "./model.ts"
import races from "./races.ts"
import rows from "./rows.ts"
import channels from "./session/channels.ts"
import history from "./session/history.ts"
import killed from "./session/killed.ts"
import receipts from "./session/receipts.ts"
import remote from "./session/remote.ts"
import sessions from "./session/sessions.ts"
import writers from "./session/writers.ts"
import values from "./values.ts"

/** The kit's rules. */
export const rules: ReadonlyArray<Rule> = [
  ...[rows, logs, values, list, connections, races, listRace, model],
  ...[receipts, channels, history, writers, sessions, remote],
  ...[durability, killed],
].flat()
