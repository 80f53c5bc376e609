import { conformance } from "@counterfoil/conformance/node-test"

conformance(new URL("../adapter.ts", import.meta.url))
