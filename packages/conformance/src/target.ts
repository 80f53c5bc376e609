import { existsSync } from "node:fs"
import { fileURLToPath, pathToFileURL } from "node:url"
/** Turns a store URL or the path of an adapter module into a store. It loads none of the rules. */
import { hidePasswords, Store, StoreError, type StoreSource } from "@counterfoil/core/store"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"

/** Makes a store from its URL, as `fromUrl` of `@counterfoil/adapters/url` does. */
export type FromUrl = (url: string) => StoreSource

/** A store that was found but not yet connected to. */
export interface Target {
  /** The store as its author gave it. */
  readonly source: StoreSource
  /** Each build opens one more connection to the same database. */
  readonly layer: Layer.Layer<Store, StoreError>
  /** The store has declared that it lives in one process. */
  readonly singleProcess: boolean
}

/** Finds the store that a target names. A relative path starts at the working directory. */
export const loadTarget = (target: string | URL, fromUrl?: FromUrl): Effect.Effect<Target, StoreError> =>
  Effect.tryPromise({
    try: async () => (isStoreUrl(String(target)) ? loadUrl(String(target), fromUrl) : loadModule(String(target))),
    catch: (cause) =>
      new StoreError({
        reason: "Misconfigured",
        message: `Cannot use ${hidePasswords(String(target))} as a store: ${StoreError.from(cause).message}`,
        cause,
      }),
  })

/** The layer of the store that a target names. */
export const targetLayer = (target: string | URL, fromUrl?: FromUrl): Layer.Layer<Store, StoreError> =>
  Layer.unwrap(Effect.map(loadTarget(target, fromUrl), ({ layer }) => layer))

// A scheme has two characters or more, so that a Windows drive letter starts a path.
const isStoreUrl = (target: string): boolean => /^(?!file:)[a-z][a-z0-9+.-]+:/i.test(target)

const loadUrl = (url: string, fromUrl: FromUrl | undefined): Target => {
  if (fromUrl === undefined) {
    throw new Error('a store URL needs the option resolver: import.meta.resolve("@counterfoil/adapters/url")')
  }
  const source = fromUrl(url)
  return { source, layer: Store.from(source), singleProcess: /^memory:/i.test(url) }
}

const loadModule = async (target: string): Promise<Target> => {
  const path = /^file:/i.test(target) ? fileURLToPath(target) : target
  if (!/\.[cm]?[jt]s$/i.test(path)) {
    throw new Error("give a store URL, such as sqlite:FILE, or the path of an adapter module (.js, .mjs or .ts)")
  }
  if (!existsSync(path)) throw new Error("there is no such file")
  const module: { default?: StoreSource; singleProcess?: unknown } = await import(pathToFileURL(path).href)
  const source = module.default
  if (source === undefined || !canConnect(source)) {
    throw new Error("its default export must be a Layer, or a function that opens a connection and returns the store")
  }
  return { source, layer: Store.from(source), singleProcess: module.singleProcess === true }
}

const canConnect = (source: unknown): boolean => typeof source === "function" || Layer.isLayer(source)
