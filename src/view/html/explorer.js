// Keeps the explorer and the address in step.

import { showCase } from "./case.js";
import { byId, element } from "./dom.js";
import { find } from "./filter.js";
import { showList } from "./list.js";
import { address, caseName, currentState, index, PREFIX, views } from "./view.js";

const form = byId("filters");
const controls = [...form.querySelectorAll("select"), ...form.querySelectorAll("input")];

/** @param {URLSearchParams} state */
function setControls(state) {
  for (const control of controls) {
    const value = state.get(control.name) ?? "";
    // A link can ask for what no option offers, such as an ensemble.
    if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value)) {
      control.append(element("option", { value }, value.replaceAll(",", " + ")));
    }
    if (control.value !== value) control.value = value;
  }
  const projects = [...views(new URLSearchParams({ project: state.get("project") ?? "" })).values()];
  const offered = {
    condition: projects.flatMap(({ project, all }) => all.map((at) => project.conditions[at])),
    judge: projects.flatMap(({ project }) => project.judges),
  };
  for (const [name, values] of Object.entries(offered)) {
    for (const option of form.querySelector(`[name=${name}]`)?.querySelectorAll("option") ?? []) {
      option.hidden = !(option.selected || ["", ...values].includes(option.value));
    }
  }
}

/** The place of the case that the address names, or -1. */
function openCase() {
  const name = currentState().get("case");
  return index.cases.findIndex((entry) => caseName(entry) === name);
}

/** Returns the element that says what is now shown. */
function show() {
  const state = currentState();
  const found = find(state);
  const open = openCase();
  setControls(state);
  byId("browser").hidden = open >= 0;
  byId("case").hidden = open < 0;
  if (open < 0) showList(found, state);
  else showCase(open, found, state);
  return byId(open < 0 ? "count" : "case-title");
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
  const shown = show();
  if (location.hash.startsWith(PREFIX)) {
    byId("cases").scrollIntoView();
    shown.focus({ preventScroll: true });
  }
}

for (const control of controls) {
  control.addEventListener("input", () => {
    const next = address({ [control.name]: control.value, page: "", case: "" });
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
