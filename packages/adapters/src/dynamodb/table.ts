/** The DynamoDB table's definition, and making sure that it is there and has that shape. */
import {
  CreateTableCommand,
  type CreateTableInput,
  DescribeTableCommand,
  type DynamoDBClient,
  type KeySchemaElement,
  type TableDescription,
} from "@aws-sdk/client-dynamodb"
import { StoreError } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import { answeredWithin, misconfigured, pause } from "../connection.ts"
import { isNamed, request } from "./errors.ts"
import { sessionIndex } from "./items.ts"

const keys = (partition: string, sort: string): Array<KeySchemaElement> => [
  { AttributeName: partition, KeyType: "HASH" },
  { AttributeName: sort, KeyType: "RANGE" },
]

/** What `CreateTable` is given, for your own infrastructure code to follow. */
export const tableDefinition = (table: string): CreateTableInput => ({
  TableName: table,
  BillingMode: "PAY_PER_REQUEST",
  AttributeDefinitions: [
    { AttributeName: "pk", AttributeType: "S" },
    { AttributeName: "sk", AttributeType: "N" },
    { AttributeName: "kind", AttributeType: "S" },
    { AttributeName: "id", AttributeType: "S" },
  ],
  KeySchema: keys("pk", "sk"),
  GlobalSecondaryIndexes: [
    { IndexName: sessionIndex.name, KeySchema: keys("kind", "id"), Projection: { ProjectionType: "ALL" } },
  ],
})

/** The parts of a table that the adapter relies on, in words. */
const shapeOf = (table: CreateTableInput | TableDescription): string => {
  const typeOf = (name: string | undefined): string | undefined =>
    table.AttributeDefinitions?.find(({ AttributeName }) => AttributeName === name)?.AttributeType
  const words = (schema: ReadonlyArray<KeySchemaElement> = []): string =>
    schema.map(({ AttributeName: name }) => `${name} (${typeOf(name)})`).join(", ")
  const index = table.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === sessionIndex.name)
  const listing = index && `on ${words(index.KeySchema)} that projects ${index.Projection?.ProjectionType}`
  return `the keys ${words(table.KeySchema)} and ${index ? "a" : "no"} global index "${sessionIndex.name}" ${listing ?? ""}`.trim()
}

const answerMs = 8000
const creation = { waitMs: 120_000, pauseMs: 250 }

/** Checks the table in one round trip. If it is missing and that is allowed, creates it and waits until it is active. */
export const prepare = Effect.fnUntraced(function* (
  client: DynamoDBClient,
  table: string,
  create: boolean,
): Effect.fn.Return<void, StoreError> {
  const definition = tableDefinition(table)
  const promptly = answeredWithin(answerMs, `DynamoDB did not answer for ${table}. Check the endpoint and the network.`)
  const describe = request(table, (options) =>
    client.send(new DescribeTableCommand({ TableName: table }), options),
  ).pipe(
    Effect.map((reply) => reply.Table),
    Effect.catchIf(
      (error) => create && isNamed(error, "ResourceNotFoundException"),
      () => Effect.undefined,
    ),
    promptly,
  )

  let found = yield* describe
  if (found === undefined) {
    yield* request(table, (options) => client.send(new CreateTableCommand(definition), options)).pipe(
      Effect.catchIf(
        (error) => isNamed(error, "ResourceInUseException"),
        () => Effect.void,
      ),
      promptly,
    )
    found = yield* describe
  }
  // A table that was just created may also be reported as missing for a moment.
  for (let waitedMs = 0; found === undefined || found.TableStatus === "CREATING"; waitedMs += creation.pauseMs) {
    if (waitedMs >= creation.waitMs) {
      return yield* new StoreError({ reason: "Unavailable", message: `DynamoDB is still creating the table ${table}.` })
    }
    found = yield* Effect.andThen(pause(creation.pauseMs), describe)
  }

  const [has, needs] = [shapeOf(found), shapeOf(definition)]
  if (has !== needs) return yield* misconfigured(`The DynamoDB table ${table} has ${has}. It needs ${needs}.`)
})
