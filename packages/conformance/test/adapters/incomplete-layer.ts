import { layer } from "@counterfoil/adapters/memory"
import { Store } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"

export default Layer.provide(Store.layer(Effect.map(Store, (store) => ({ ...store, read: undefined }))), layer())
