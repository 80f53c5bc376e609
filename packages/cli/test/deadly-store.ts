/** The store at STORE, which kills its process at step DIE_AT. Each write is two steps: just before it, and just after. */
import { fromUrl } from "@counterfoil/adapters/url"
import { Store } from "@counterfoil/core/store"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"

let left = Number(process.env.DIE_AT)
const step = Effect.sync(() => --left === 0 && process.kill(process.pid, "SIGKILL"))
const deadly =
  (write) =>
  (...args) =>
    Effect.tap(Effect.andThen(step, write(...args)), step)

console.log("An adapter may log.")

export default Store.layer(
  Effect.map(Layer.build(fromUrl(process.env.STORE)), (context) => {
    const store = Context.get(context, Store)
    return { ...store, append: deadly(store.append), putSession: deadly(store.putSession) }
  }),
)
