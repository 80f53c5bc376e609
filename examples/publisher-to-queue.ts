/**
 * Counterfoil does not buffer, retry or fan out lifecycle events. It awaits the Publisher, and the application's own
 * queue does the rest. Here a worker keeps an index of sessions.
 */
import * as Memory from "@counterfoil/adapters/memory"
import { type LifecycleEvent, Publisher, Session } from "@counterfoil/core"
import { type Cause, Console, Effect, Fiber, Queue, Stream } from "effect"

const indexed = (index: Set<string>, event: LifecycleEvent): Set<string> => {
  if (event._tag === "SessionInit") index.add(event.sessionId)
  if (event._tag === "SessionDeleted") index.delete(event.sessionId)
  return index
}

const application = Effect.gen(function* () {
  const draft = yield* Session.open({ id: "draft" })
  yield* draft.append("Plan the launch.")
  yield* draft.fork({ id: "final" })
  yield* Session.delete("draft")
  // There is nothing left to delete, so nothing is published.
  yield* Session.delete("draft")
})

const program = Effect.gen(function* () {
  const queue = yield* Queue.bounded<LifecycleEvent, Cause.Done>(100)
  const worker = yield* Stream.fromQueue(queue).pipe(
    Stream.tap((event) => Console.log(event._tag, event.sessionId)),
    Stream.runFold(() => new Set<string>(), indexed),
    Effect.forkChild,
  )
  yield* Effect.provide(application, [Memory.layer(), Publisher.layer((event) => Queue.offer(queue, event))])
  yield* Queue.end(queue)
  yield* Console.log("Index:", ...(yield* Fiber.join(worker)))
})

await Effect.runPromise(program)
