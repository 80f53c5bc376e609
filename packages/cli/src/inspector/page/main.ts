/** The inspector's page. The address bar holds the session and the chosen leaf, so any view can be linked to. */
import { place } from "./ask.ts"
import { button, h } from "./dom.ts"
import { bindKeys, legend, restoreTheme, toggleTheme } from "./keys.ts"
import { SessionList } from "./SessionList.ts"
import { SessionView } from "./SessionView.ts"

const list = new SessionList()
const welcome = h("main", "welcome", h("p", "quiet", "Choose a session. Nothing here can change it."))
let view: SessionView | undefined

const navigate = (): void => {
  const { id, leaf } = place()
  list.markOpen()
  document.title = id === undefined ? "Counterfoil" : `${id} · Counterfoil`
  if (view !== undefined && view.id === id) return view.choose(leaf)
  const before = view?.element ?? welcome
  view = id === undefined ? undefined : new SessionView(id, leaf)
  before.replaceWith(view?.element ?? welcome)
  void view?.follow()
}

restoreTheme()
const brand = h("header", "brand", h("img", { src: "icon.svg", alt: "" }), h("b", {}, "Counterfoil"))
brand.append(button("◐", toggleTheme, "Change the theme"))
document.body.replaceChildren(h("aside", {}, brand, list.element, legend()), welcome)
bindKeys(list.search)
addEventListener("hashchange", navigate)
navigate()
await list.show()
