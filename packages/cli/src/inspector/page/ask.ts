/** Questions to the server, and places in the page. */
import type { Answers } from "../wire.ts"

/** A query's values. Those that are `undefined` are left out. */
export type Query = Readonly<Record<string, string | number | undefined>>

const encoded = (query: Query): URLSearchParams =>
  new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]])),
  )

/** The address of a route. */
export const addressOf = (route: keyof Answers, query: Query): string => `api/${route}?${encoded(query).toString()}`

/** A route's answer. It rejects with the server's own words. */
export const ask = async <Route extends keyof Answers>(route: Route, query: Query): Promise<Answers[Route]> => {
  const response = await fetch(addressOf(route, query)).catch(() => {
    throw new Error("The inspector does not answer. Is the command still running?")
  })
  if (!response.ok) throw new Error(await response.text())
  return response.json()
}

/** The link to a session, at one of its entries or at its newest. */
export const linkTo = (id: string, leaf?: number): string => `#${encoded({ id, leaf }).toString()}`

/** What the address bar names. */
export const place = (): { readonly id: string | undefined; readonly leaf: string | undefined } => {
  const query = new URLSearchParams(location.hash.slice(1))
  return { id: query.get("id") ?? undefined, leaf: query.get("leaf") ?? undefined }
}
