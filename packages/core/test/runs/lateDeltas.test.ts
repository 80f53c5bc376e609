import { fromUrl } from "@counterfoil/adapters/url"
import { Session } from "@counterfoil/core"
import { expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"

it.live("an answer that is stored just after a cancel has had all its deltas", () =>
  Effect.gen(function* () {
    const answer = (context) =>
      Effect.gen(function* () {
        context.delta("text", "Before, ")
        yield* session.cancel()
        context.delta("text", "after.")
        yield* context.endTurn({
          messages: { role: "assistant", content: "Before, after." },
          finishReason: "stop",
          more: false,
        })
      }).pipe(Effect.uninterruptible)
    const session = yield* Session.open({ agent: { provider: "own", model: "own", run: answer } })
    const events = (yield* Stream.runCollect(session.run("Go."))).map(({ event }) => event)

    expect(events.flatMap(({ delta }) => delta ?? []).join("")).toBe("Before, after.")
    expect(events.find(({ _tag }) => _tag === "TextComplete").content).toBe("Before, after.")
    expect(events.at(-1)._tag).toBe("RunCancelled")
  }).pipe(Effect.provide(fromUrl("memory:"))),
)
