// The explorer's state, which is all in the address, and how it has a case seen: by which judge, under which conditions.

import { byId } from "./dom.js";

/** @import { AiComment, Case, Detail, Index, Project, Reason, Reference } from "./data.d.ts" */

/**
 * The judges and the conditions are places in the project's own lists.
 * @typedef {object} View
 * @property {Project} project
 * @property {number} judge
 * @property {number[]} otherJudges Those whose verdicts are set against the judge's.
 * @property {(at: number) => string} baselineOf
 * @property {number[]} all
 * @property {number[]} chosen
 * @property {number[]} shown The chosen ones, and what gained and lost rest on: the baseline, and every trial.
 */

/** @type {Index} */
export const index = JSON.parse(byId("index").textContent);

export const PREFIX = "#cases?";

/** The values of `show` that set a condition against another. */
export const COMPARING = ["gained", "lost", "changed"];
/** Those that set a judge against another. */
export const DISPUTING = ["disputed", "one-judge"];
/** Those that are about whole cases, with their letters. */
export const CASE_STATES = new Map([
  ["silent", "s"],
  ["not-run", "n"],
  ["failed", "f"],
]);

export function currentState() {
  return new URLSearchParams(location.hash.startsWith(PREFIX) ? location.hash.slice(PREFIX.length) : "");
}

/**
 * The address of a state with some changes. An empty value is left out, and so is the row that a list returned to.
 * @param {Record<string, string>} changes
 */
export function address(changes, state = currentState()) {
  const pairs = Object.entries({ ...Object.fromEntries(state), row: "", ...changes });
  return PREFIX + new URLSearchParams(pairs.filter(([, value]) => value));
}

/** What an address has only while a case is open. The filters stay as they are meanwhile, so the list can return. */
export const NO_CASE = { case: "", comment: "", "case-judge": "", "case-conditions": "" };

/**
 * What the address calls a reference comment.
 * @param {number} at
 */
export function referenceKey(at) {
  return `reference-${at + 1}`;
}

/**
 * What it calls an AI comment.
 * @param {string} condition
 * @param {AiComment} comment
 */
export function aiKey(condition, comment) {
  return `ai-${condition}-${comment.index}`;
}

/**
 * What it calls a row of the list: that of a case, or of one of its comments.
 * @param {Case} entry
 * @param {string | null} comment
 */
export function rowKey(entry, comment) {
  return comment ? `${caseName(entry)} ${comment}` : caseName(entry);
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
 * It is undefined if the project lacks a condition or a judge that the state names.
 * @param {Project} project
 * @param {URLSearchParams} state
 * @returns {View | undefined}
 */
function viewOf(project, state) {
  const { conditions, baseline, baselines } = state.get("project") === index.pool.name ? index.pool : project;
  const setUpAt = (/** @type {number} */ at) => setUp(project.conditions[at]);
  const against = state.get("against");
  const baselineOf = (/** @type {number} */ at) => against ?? new Map(baselines).get(setUpAt(at)) ?? baseline;
  const names = state.get("condition")?.split(",");
  const all = conditions.map((name) => project.conditions.indexOf(name));
  const chosen = all.filter((at) => names?.includes(project.conditions[at]) ?? true);
  if (chosen.length === 0 || (against && !conditions.includes(against))) return undefined;

  const judge = project.judges.indexOf(state.get("judge") ?? project.judges[0]);
  const otherName = state.get("other-judge");
  const isOther = (/** @type {number} */ at) => at !== judge && (!otherName || project.judges[at] === otherName);
  const otherJudges = [...project.judges.keys()].filter(isOther);
  const show = state.get("show") ?? "";
  if (judge < 0 || (DISPUTING.includes(show) && otherJudges.length === 0)) return undefined;

  const setUps = chosen.map(setUpAt);
  // A benchmark's tools are ranked, and none is the measure of the others.
  if (against || COMPARING.includes(show) || !project.isBenchmark) setUps.push(...chosen.map(baselineOf).map(setUp));
  const shown = all.filter((at) => setUps.includes(setUpAt(at)));
  return { project, judge, otherJudges, baselineOf, all, chosen, shown };
}

/**
 * The projects that the filter `project` leaves in.
 * @param {URLSearchParams} state
 */
export function wantedProjects(state) {
  const wanted = state.get("project");
  if (wanted === index.pool.name) return index.projects.filter((project) => !project.isBenchmark);
  return index.projects.filter((project) => !wanted || project.name === wanted);
}

/**
 * By name, for each project that the state leaves in.
 * @param {URLSearchParams} state
 * @returns {Map<string, View>}
 */
export function views(state) {
  const found = new Map();
  for (const project of wantedProjects(state)) {
    const view = viewOf(project, state);
    if (view) found.set(project.name, view);
  }
  return found;
}
