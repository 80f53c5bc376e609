/** A run as a timeline. */
import type { Step, Timeline } from "../wire.ts"
import { linkTo } from "./ask.ts"
import { h } from "./dom.ts"
import { duration, time, tokens } from "./format.ts"

/** How a run stands. */
export const badge = (status: Timeline["status"]): HTMLElement => h("span", `badge ${status}`, status.replace("-", " "))

const stepOf = ({ kind, label, start, end, trouble, usage = {} }: Step, run: Timeline): HTMLElement => {
  const working = end === undefined && run.status === "running"
  const share = (ms: number): string => `${Math.min(100, Math.max(0, (100 * ms) / Math.max(1, run.end - run.start)))}%`
  const bar = h("span", `bar ${kind}${trouble === undefined ? "" : " failed"}${working ? " working" : ""}`)
  bar.style.left = `min(${share(start - run.start)}, 100% - ${working ? 24 : 3}px)`
  bar.style.width = share((end ?? (working ? run.end : start)) - start)
  const took = end === undefined ? (working ? "working" : "no result") : duration(end - start)
  return h(
    "li",
    `step ${kind}`,
    h("span", { class: "label", title: label }, label),
    h("span", "track", bar),
    h("span", "took", kind === "note" ? "" : took),
    h("span", trouble === undefined ? "spent" : "spent trouble", trouble ?? tokens(usage)),
  )
}

/** The run's element. Its heading links to the path as the run left it. */
export const renderTimeline = (id: string, run: Timeline): HTMLElement => {
  const { runId, position, input, model, status, usage, problem, start, end, leaf, firstStep, steps } = run
  return h(
    "article",
    "run",
    h(
      "div",
      "about",
      h(
        "h3",
        {},
        h("a", { href: linkTo(id, leaf), title: runId }, `Run ${position}${firstStep > 0 ? ", continued" : ""}`),
        badge(status),
        h("span", "gist", input),
      ),
      h("p", {}, [time(start), model].join(" · ")),
      h("p", {}, [duration(end - start), tokens(usage)].filter(Boolean).join(" · ")),
    ),
    h(
      "div",
      {},
      h("ol", {}, ...steps.map((step) => stepOf(step, run))),
      problem !== undefined && h("p", "problem", problem),
    ),
  )
}
