import type { KeySchemaElement } from "@aws-sdk/client-dynamodb"
import type { AwsConfig } from "../../contract.ts"

/** The names of a partition key and a sort key. */
export type Keys = readonly [partition: string, sort: string]

const keySchema = ([partition, sort]: Keys): Array<KeySchemaElement> => [
  { AttributeName: partition, KeyType: "HASH" },
  { AttributeName: sort, KeyType: "RANGE" },
]

/** Creates a table, and waits until it can be used. Attributes are strings unless they are listed in `numbers`. */
export async function createTable(
  aws: AwsConfig,
  TableName: string,
  keys: Keys,
  options: { readonly indexes?: Record<string, Keys>; readonly numbers?: ReadonlyArray<string> } = {},
): Promise<void> {
  const { indexes = {}, numbers = [] } = options
  const { DynamoDB } = await import("@aws-sdk/client-dynamodb")
  const client = new DynamoDB(aws)
  await client.createTable({
    TableName,
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: keySchema(keys),
    AttributeDefinitions: [keys, ...Object.values(indexes)]
      .flat()
      .map((name) => ({ AttributeName: name, AttributeType: numbers.includes(name) ? "N" : "S" })),
    GlobalSecondaryIndexes: options.indexes
      ? Object.entries(indexes).map(([IndexName, pair]) => ({
          IndexName,
          KeySchema: keySchema(pair),
          Projection: { ProjectionType: "ALL" },
        }))
      : undefined,
  })
  while ((await client.describeTable({ TableName })).Table?.TableStatus !== "ACTIVE");
  client.destroy()
}
