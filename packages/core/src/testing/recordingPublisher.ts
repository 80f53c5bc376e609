import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import { type LifecycleEvent, Publisher } from "../Publisher.ts"

/** A function for the `publisher` option, which also has the `events` so far and a `layer` for Effect. */
export interface RecordingPublisher {
  (event: LifecycleEvent): void
  readonly events: Array<LifecycleEvent>
  readonly layer: Layer.Layer<never>
}

/** A publisher that keeps what it is given. */
export const recordingPublisher = (): RecordingPublisher => {
  const events: Array<LifecycleEvent> = []
  const record = (event: LifecycleEvent): void => void events.push(event)
  return Object.assign(record, { events, layer: Publisher.layer((event) => Effect.sync(() => record(event))) })
}
