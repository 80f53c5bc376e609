/** Rows of one table, from `{ peer: { metric: figure } }`. A string stands for an error. */
export const table = (workload, store, peers) =>
  Object.entries(peers).flatMap(([peer, metrics]) =>
    Object.entries(metrics).map(([metric, value]) => ({
      workload,
      store,
      peer,
      metric,
      ...(typeof value === "string" ? { error: value } : { value }),
    })),
  )
