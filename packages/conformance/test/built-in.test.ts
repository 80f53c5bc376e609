import { describe } from "vitest"
import { adapters, freshStoreUrl } from "../../../servers/stores.ts"
import { conformance } from "../src/vitest.ts"

const resolver = new URL("../../adapters/src/url.ts", import.meta.url)

describe.each(adapters)("%s", async (adapter) => conformance(await freshStoreUrl(adapter), { resolver }))
