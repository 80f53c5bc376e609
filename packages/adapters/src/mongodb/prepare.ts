/** Makes sure that the collections are there, and that nothing about them can break a promise. */
import type { StoreError } from "@counterfoil/core/store"
import type * as Effect from "effect/Effect"
import type { CollectionInfo, Db } from "mongodb"
import { misconfigured } from "../connection.ts"
import { majority, names } from "./collections.ts"
import { attempt, codes, ignoring } from "./errors.ts"

const fromPrimary = { readPreference: "primary" } as const

const flaw = ({ type, options = {} }: CollectionInfo): string | undefined => {
  if (type !== "collection") return `is a ${type}`
  if (options["capped"] === true) return "is capped, so it would drop old records"
  if (options["collation"] !== undefined) return "has a collation, under which different ids can be equal"
  return undefined
}

/** The `readWrite` role may not read a shard key. But a shard key has an index, and it may list those. */
const checkShardKey = async (db: Db, name: string): Promise<void> => {
  const indexes = await db.collection(name).indexes(fromPrimary)
  const other = indexes.find(({ key }) => Object.keys(key).join() !== "_id")
  if (other === undefined) return
  throw misconfigured(
    `${db.databaseName}.${name} has the index ${other.name}, so it may be sharded on more than _id, and two writers ` +
      "could then win one slot. Shard it on _id alone, and drop that index.",
  )
}

/** Checks both collections, creates the missing ones if allowed, and tells whether the server is a standalone one. */
export const prepare = (db: Db, create: boolean): Effect.Effect<{ readonly standalone: boolean }, StoreError> =>
  attempt(async () => {
    const wanted = Object.values(names)
    const found = await db.listCollections({ name: { $in: wanted } }, { ...fromPrimary, nameOnly: false }).toArray()
    for (const info of found) {
      const reason = flaw(info)
      if (reason === undefined) continue
      throw misconfigured(`${db.databaseName}.${info.name} ${reason}. Drop it, or use another database.`)
    }
    const missing = wanted.filter((name) => !found.some((info) => info.name === name))
    if (missing.length > 0 && !create) {
      throw misconfigured(`The MongoDB database ${db.databaseName} has no ${missing[0]}. Check its name, or run setup.`)
    }
    await Promise.all(
      missing.map((name) =>
        db.command({ create: name, writeConcern: majority }).catch(ignoring(codes.namespaceExists)),
      ),
    )
    const { msg, setName } = await db.command({ hello: 1 })
    const sharded = msg === "isdbgrid"
    if (sharded) await Promise.all(found.map(({ name }) => checkShardKey(db, name)))
    return { standalone: !sharded && setName === undefined }
  })
