// Decides which filters apply. One that does not is disabled and has no effect, so it can never give a false 0.

import { byId, element } from "./dom.js";
import { CASE_STATES, COMPARING, DISPUTING, index, setUp, views } from "./view.js";

/** @import { View } from "./view.js" */
/** @typedef {Map<string, string[]>} Offers By filter, the values that make sense. With none, it does not apply. */

export const form = byId("filters");
export const controls = [...form.querySelectorAll("select"), ...form.querySelectorAll("input")];

/** Under these values of `show`, a second condition plays no part. */
const WITHOUT_COMPARISON = ["unmatched", ...DISPUTING, ...CASE_STATES.keys()];
/** Under these, the listed comments are not the condition's misses. */
const WITHOUT_MISSES = ["caught", "gained", "unmatched", "not-run", "failed", ...DISPUTING];

/**
 * The set-ups that the chosen conditions can be compared with.
 * @param {View} view
 */
function rivals({ project, all, chosen }) {
  const names = (/** @type {number[]} */ places) => places.map((at) => setUp(project.conditions[at]));
  return names(all).filter((name) => names(chosen).some((own) => own !== name));
}

/**
 * The values of `show` that could list something.
 * @param {View} view
 */
function showValues({ project, chosen, baselineOf }) {
  const values = ["caught", "missed", "unmatched", ...CASE_STATES.keys()];
  if (chosen.some((at) => setUp(baselineOf(at)) !== setUp(project.conditions[at]))) values.push(...COMPARING);
  if (chosen.length > 1) values.push("varied");
  if (project.judges.length > 1) values.push(...DISPUTING);
  return values;
}

/**
 * The reasons for a miss that the project's conditions make possible.
 * @param {View} view
 */
function whyValues({ project: { conditions } }) {
  const nSetUps = new Set(conditions.map(setUp)).size;
  /** @type {string[]} */
  const impossible = [];
  if (nSetUps === conditions.length) impossible.push("other-trial");
  if (nSetUps === 1) impossible.push("other-condition");
  return index.reasons.map((reason) => reason.name).filter((name) => !impossible.includes(name));
}

/**
 * What the cases of these projects have to be filtered by.
 * @param {View[]} inView
 * @param {string} show
 */
function facets(inView, show) {
  const cases = index.cases.filter((entry) => inView.some((view) => view.project.name === entry.project));
  const references = show === "unmatched" ? [] : cases.flatMap((entry) => entry.references);
  const categories = references.map((reference) => reference.category);
  const severities =
    show === "unmatched"
      ? inView.flatMap((view) => view.project.aiSeverities)
      : references.flatMap((reference) => reference.severity ?? []);
  return {
    why: WITHOUT_MISSES.includes(show) ? [] : inView.flatMap(whyValues),
    category: categories.some((name) => name !== "unknown") ? categories : [],
    severity: severities.length > 0 ? [...severities, "not-low"] : [],
    label: cases.flatMap((entry) => entry.labels),
  };
}

/**
 * The state without the filters that do not apply to it. Each filter is decided by those before it.
 * @param {URLSearchParams} asked
 */
export function applicable(asked) {
  const state = new URLSearchParams();
  /** @type {Offers} */
  const offers = new Map();
  const inView = () => [...views(state).values()];
  const keep = (/** @type {string} */ name) => {
    const value = asked.get(name);
    if (value) state.set(name, value);
  };
  const offer = (/** @type {string} */ name, /** @type {string[]} */ values) => {
    offers.set(name, values);
    const parts = asked.get(name)?.split(",") ?? [];
    if (parts.some((part) => values.includes(part))) keep(name);
  };

  const pool = index.pool.conditions.length > 0 ? [index.pool.name] : [];
  offer("project", [...index.projects.map((project) => project.name), ...pool]);
  const conditions = inView().flatMap(({ project, all }) => all.map((at) => project.conditions[at]));
  offer("condition", conditions);
  const judges = () => inView().map((view) => view.project.judges);
  offer("judge", judges().some((own) => own.length > 1) ? judges().flat() : []);
  offer("against", WITHOUT_COMPARISON.includes(asked.get("show") ?? "") ? [] : inView().flatMap(rivals));
  offer("show", inView().flatMap(showValues));
  const show = state.get("show") ?? "";
  const otherJudges = inView().flatMap((view) => view.otherJudges.map((at) => view.project.judges[at]));
  offer("other-judge", DISPUTING.includes(show) ? otherJudges : []);
  // If such a filter applies at all, a value that no comment has gives a true 0.
  for (const [name, values] of Object.entries(facets(inView(), show))) {
    offers.set(name, values);
    if (values.length > 0) keep(name);
  }
  for (const name of asked.keys()) {
    if (!offers.has(name)) keep(name);
  }
  return { state, offers };
}

/**
 * @param {URLSearchParams} state
 * @param {Offers} offers
 */
export function setControls(state, offers) {
  for (const control of controls) {
    const value = state.get(control.name) ?? "";
    if (control instanceof HTMLSelectElement) setOptions(control, value, new Set(offers.get(control.name)));
    if (control.value !== value) control.value = value;
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @param {Set<string>} offered
 */
function setOptions(select, value, offered) {
  // A link can ask for what no option offers, such as an ensemble.
  if (![...select.options].some((option) => option.value === value)) {
    select.append(element("option", { value }, value.replaceAll(",", " + ")));
  }
  select.disabled = offered.size === 0;
  select.title = select.disabled ? "This does not apply to what is chosen." : "";
  for (const option of select.options) {
    option.disabled = !(["", value].includes(option.value) || offered.has(option.value));
    // The kinds of list stay in sight. Names from another project would only be in the way.
    option.hidden = option.disabled && !["show", "why"].includes(select.name);
  }
}

/**
 * The labels of the filters that were asked for, and do not apply.
 * @param {URLSearchParams} asked
 * @param {URLSearchParams} state
 */
export function ignoredFilters(asked, state) {
  const ignored = controls.filter(({ name }) => asked.get(name) && !state.has(name));
  return ignored.map((control) => control.parentElement?.firstChild?.textContent?.trim() ?? control.name);
}
