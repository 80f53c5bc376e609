import { followSession } from "/counterfoil.js"

const id = (localStorage.chat ??= `web-${crypto.randomUUID()}`)
const $ = (selector) => document.querySelector(selector)

/** Strings become text nodes, so nothing that was said is read as HTML. */
const h = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

const attempt = (promise) => promise.catch((error) => ($("#notice").textContent = error.message))
const button = (label, className, act) => h("button", { className, onclick: () => attempt(act()) }, label)
const code = (name, value) => h("code", {}, h("b", {}, name), " ", JSON.stringify(value))

const partOf = (role, part) => {
  if (part.type === "text") return h("p", { className: role }, part.text)
  if (part.type === "tool-call") return h("div", { className: "tool" }, code(part.name, part.params))
  if (part.type === "tool-result") return h("div", { className: "tool" }, code("↳", part.result))
  return []
}

const approvalOf = ({ approvalId, toolName, arguments: input }) =>
  h(
    "div",
    { className: "approval" },
    h("div", {}, h("strong", {}, "This needs your approval"), code(toolName, input)),
    button("Deny", "", () => chat.deny(approvalId)),
    button("Approve", "primary", () => chat.approve(approvalId)),
  )

const LABELS = { running: "Answering", abandoned: "Picking up", "awaiting-approval": "Waiting for you" }

let drawn = {}
const render = (view) => {
  const { entries, approvals, draft, status, connection } = view
  const main = $("main")
  const atEnd = main.scrollHeight - main.scrollTop - main.clientHeight < 80
  if (entries !== drawn.entries) {
    const parts = entries.flatMap(({ message }) => message?.content.flatMap((part) => partOf(message.role, part)) ?? [])
    $("#log").replaceChildren(...parts)
  }
  if (approvals !== drawn.approvals) $("#approvals").replaceChildren(...approvals.map(approvalOf))
  drawn = view
  $("#draft").textContent = draft.text
  $("#notice").textContent = status === "abandoned" ? "" : (view.error ?? "")
  $("#status").textContent = connection === "open" ? (LABELS[status] ?? "Saved") : "Connecting"
  $("#status").dataset.state = connection === "open" ? status : "lost"
  $("#welcome").hidden = entries.length > 0
  $("#older").hidden = !view.hasOlder
  $("#stop").hidden = status !== "running"
  if (atEnd) main.scrollTop = main.scrollHeight
}

const chat = followSession(`/api/sessions/${id}`, render)
const say = (text) => (chat.view.status === "running" ? chat.steer(text) : chat.send(text))

$("form").onsubmit = (event) => {
  event.preventDefault()
  const input = $("input")
  const text = input.value
  input.value = ""
  attempt(say(text).catch((error) => ((input.value ||= text), Promise.reject(error))))
}
for (const idea of document.querySelectorAll("#welcome button")) idea.onclick = () => attempt(say(idea.textContent))
$("#stop").onclick = () => attempt(chat.cancel())
$("#older").onclick = () => attempt(chat.loadOlder())
$("#new").onclick = () => (localStorage.removeItem("chat"), location.reload())
