/** Bundles core and http for a browser, and runs the bundle where nothing of Node exists. */
import assert from "node:assert/strict"
import { join } from "node:path"
import { runInNewContext } from "node:vm"
import { rolldown } from "rolldown"

/** What browsers and edge runtimes share. There is no `process`, `Buffer`, `require` or `setImmediate`. */
const webGlobals = `AbortController AbortSignal Headers ReadableStream Request Response TextDecoder TextEncoder URL
  URLSearchParams atob btoa clearInterval clearTimeout console crypto performance queueMicrotask setInterval setTimeout
  structuredClone`.split(/\s+/)

/** The bundle imports nothing, and serves a tool turn over HTTP. */
export const checkBundle = async (folder: string): Promise<void> => {
  await using bundle = await rolldown({
    cwd: folder,
    input: join(folder, "edge.ts"),
    platform: "browser",
    // Effect reads import.meta.env, and the bundle is run as a script.
    transform: { define: { "import.meta": "{}" } },
    // A node: import cannot be resolved for a browser, which is otherwise only a warning.
    onwarn: ({ message }) => assert.fail(message),
  })
  const { output } = await bundle.generate({ format: "iife", name: "edge", codeSplitting: false })
  const globals = Object.fromEntries(webGlobals.map((name) => [name, Reflect.get(globalThis, name)]))
  const answer: unknown = await runInNewContext(`${output[0].code}\nedge.turn()`, globals)
  assert.equal(answer, "Order 42 has shipped.")
}
