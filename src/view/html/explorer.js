// Keeps the explorer and the address in step.

import { showCase } from "./case.js";
import { mark } from "./comments.js";
import { applicable, controls, form, setControls } from "./controls.js";
import { byId } from "./dom.js";
import { find } from "./filter.js";
import { showList } from "./list.js";
import { showStatus } from "./status.js";
import { address, caseName, currentState, index, NO_CASE, PREFIX } from "./view.js";

/** The place of the case that the address names, or -1. */
function openCase() {
  const name = currentState().get("case");
  return index.cases.findIndex((entry) => caseName(entry) === name);
}

/** Returns the comment or the row that the address names, if it names one. */
function show() {
  const { state, offers } = applicable(currentState());
  const found = find(state);
  const open = openCase();
  setControls(state, offers);
  byId("browser").hidden = open >= 0;
  byId("case").hidden = open < 0;
  if (open >= 0) return showCase(open, found, state);
  showStatus(found, state);
  return showList(found, state);
}

/** The details come later in the file than this script, and each is whole once something follows it. */
function isLoaded() {
  if (document.readyState !== "loading") return true;
  const open = openCase();
  if (currentState().get("show") === "unmatched") return false;
  return open < 0 || Boolean(document.getElementById(`detail-${open}`)?.nextSibling);
}

function follow() {
  if (!isLoaded()) {
    setTimeout(follow, 50);
    return;
  }
  const named = show();
  if (!location.hash.startsWith(PREFIX)) return;
  if (!named) {
    byId("cases").scrollIntoView();
    byId(openCase() < 0 ? "count" : "case-title").focus({ preventScroll: true });
  } else if (openCase() >= 0) {
    mark(named);
  } else {
    const row = named.closest("li") ?? named;
    row.classList.add("marked");
    row.scrollIntoView();
    named.focus({ preventScroll: true });
  }
}

for (const control of controls) {
  control.addEventListener("input", () => {
    const asked = currentState();
    asked.set(control.name, control.value);
    const next = address({ ...NO_CASE, page: "" }, applicable(asked).state);
    // Back undoes a whole search, and not each of its letters.
    if (control.name === "text" && currentState().has("text")) history.replaceState(null, "", next);
    else history.pushState(null, "", next);
    if (isLoaded()) show();
    else follow();
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", follow);
// A link to the state that is already shown changes no hash.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.getAttribute("href") === location.hash) follow();
});
follow();
