// The explorer's state, which is all in the address, and how it has a case seen: by which judge, under which conditions.

import { byId } from "./dom.js";

/** @import { Case, Detail, Index, Project, Reason, Reference } from "./data.d.ts" */

/**
 * `judge` and the lists are places in the project's own judges and conditions. `shown` adds to `chosen` what gained
 * and lost rest on: the baseline, and every trial.
 * @typedef {{ project: Project, judge: number, baselineOf: (at: number) => string, all: number[], chosen: number[], shown: number[] }} View
 */

/** @type {Index} */
export const index = JSON.parse(byId("index").textContent);

export const PREFIX = "#cases?";

export function currentState() {
  return new URLSearchParams(location.hash.startsWith(PREFIX) ? location.hash.slice(PREFIX.length) : "");
}

/**
 * The address of the current state with some changes. An empty value is left out.
 * @param {Record<string, string>} changes
 */
export function address(changes) {
  const pairs = Object.entries({ ...Object.fromEntries(currentState()), ...changes });
  return PREFIX + new URLSearchParams(pairs.filter(([, value]) => value));
}

/** @param {Case} entry */
export function caseName(entry) {
  return `${entry.project}/${entry.id}`;
}

/**
 * @param {number} at
 * @returns {Detail}
 */
export function detailOf(at) {
  return JSON.parse(byId(`detail-${at}`).textContent);
}

/**
 * Why the condition at this place missed the comment, if it did.
 * @param {Reference} reference
 * @param {View} view
 * @param {number} condition
 * @returns {Reason | undefined}
 */
export function missReason(reference, view, condition) {
  return index.reasons[Number(reference.reasons[view.judge][condition])];
}

/** @param {string} condition */
export function setUp(condition) {
  return condition.split("@")[0];
}

/**
 * By name, for each project that the state leaves in.
 * @param {URLSearchParams} state
 * @returns {Map<string, View>}
 */
export function views(state) {
  const [wanted, judgeName, names] = [state.get("project"), state.get("judge"), state.get("condition")?.split(",")];
  const isPooled = wanted === index.pool.name;
  const isCompared = ["gained", "lost", "changed"].includes(state.get("show") ?? "");
  const found = new Map();
  for (const project of index.projects) {
    const { conditions, baseline, baselines } = isPooled ? index.pool : project;
    const baselineOf = (/** @type {number} */ at) => new Map(baselines).get(setUp(project.conditions[at])) ?? baseline;
    const judge = judgeName ? project.judges.indexOf(judgeName) : 0;
    if (judge < 0 || (isPooled ? project.isBenchmark : wanted && wanted !== project.name)) continue;
    const all = conditions.map((name) => project.conditions.indexOf(name));
    const chosen = all.filter((at) => names?.includes(project.conditions[at]) ?? true);
    const setUps = chosen.map((at) => setUp(project.conditions[at]));
    // A benchmark's tools are ranked, and none is the measure of the others.
    if (isCompared || !project.isBenchmark) setUps.push(...chosen.map((at) => setUp(baselineOf(at))));
    const shown = all.filter((at) => setUps.includes(setUp(project.conditions[at])));
    found.set(project.name, { project, judge, baselineOf, all, chosen, shown });
  }
  return found;
}
