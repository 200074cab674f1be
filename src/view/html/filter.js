// The cases and comments that the explorer's state selects.

import { wordsOf } from "./markdown.js";
import { CASE_STATES, caseName, detailOf, index, missReason, setUp, views } from "./view.js";

/** @import { AiComment, Case, Comment, Reference } from "./data.d.ts" */
/** @import { View } from "./view.js" */
/** @typedef {{ condition: string, comment: AiComment }} Unmatched */
/** @typedef {{ at: number, entry: Case, view: View, references: Reference[], unmatched: Unmatched[] }} Found */

/**
 * The share of a condition's trials that caught a comment. NaN unless all were judged.
 * @param {string} outcomes
 * @param {View} view
 * @param {string} condition
 */
export function share(outcomes, view, condition) {
  const trials = [...outcomes].filter((_, at) => setUp(view.project.conditions[at]) === setUp(condition));
  return /[nf]/.test(trials.join("")) ? Number.NaN : trials.filter((it) => it === "c").length / trials.length;
}

/**
 * The other judges that differ from the view's on whether the condition at this place caught the comment.
 * @param {Reference} reference
 * @param {View} view
 * @param {number} condition
 */
export function dissenters({ outcomes }, view, condition) {
  const own = outcomes[view.judge][condition];
  return view.otherJudges.filter((other) => /^(c[ms]|[ms]c)$/.test(own + outcomes[other][condition]));
}

/**
 * The chosen conditions on which the judges differ.
 * @param {Reference} reference
 * @param {View} view
 */
export function disputed(reference, view) {
  return view.chosen.filter((at) => dissenters(reference, view, at).length > 0);
}

/**
 * @param {Reference} reference
 * @param {View} view
 * @param {URLSearchParams} state
 */
function isShown(reference, view, state) {
  const why = state.get("why");
  if (why && !view.chosen.some((at) => missReason(reference, view, at)?.name === why)) return false;
  const outcomes = reference.outcomes[view.judge];
  const has = (/** @type {string} */ letters) => view.chosen.some((at) => letters.includes(outcomes[at]));
  const gain = (/** @type {number} */ at) =>
    share(outcomes, view, view.project.conditions[at]) - share(outcomes, view, view.baselineOf(at));
  const shifted = (/** @type {number} */ sign) => view.chosen.some((at) => Math.sign(gain(at)) === sign);
  // Conditions that are named together are an ensemble, which counts only what all of them were judged on.
  const isUnjudged = state.has("condition") && has("nf");
  switch (state.get("show")) {
    case "caught":
      return has("c") && !isUnjudged;
    case "missed":
      return has("ms") && !has("cf") && !isUnjudged;
    case "varied":
      return has("c") && has("ms") && !has("f") && !isUnjudged;
    case "gained":
      return shifted(1);
    case "lost":
      return shifted(-1);
    case "changed":
      return shifted(1) || shifted(-1);
    case "disputed":
      return disputed(reference, view).length > 0;
    case "one-judge":
      return disputed(reference, view).some((at) => outcomes[at] === "c");
    default:
      return true;
  }
}

/**
 * @param {number} at
 * @param {View} view
 * @returns {Unmatched[]}
 */
function unmatchedOf(at, view) {
  const reviews = detailOf(at).reviews[view.judge];
  return view.chosen.flatMap((own) => {
    const review = reviews[own];
    const comments = "failure" in review ? [] : review.comments.filter((it) => !it.isMatched && !it.isBeyondBudget);
    return comments.map((comment) => ({ condition: view.project.conditions[own], comment }));
  });
}

/**
 * Each case that passes the filters, with those of its comments that do.
 * @param {URLSearchParams} state
 * @returns {Found[]}
 */
export function find(state) {
  const [show, category, severity, label] = ["show", "category", "severity", "label"].map((name) => state.get(name));
  const [text, letter, all] = [state.get("text")?.trim().toLowerCase(), CASE_STATES.get(show ?? ""), views(state)];
  return index.cases.flatMap((entry, at) => {
    const view = all.get(entry.project);
    if (!view || (label && !entry.labels.includes(label))) return [];
    if (letter && !view.chosen.some((own) => entry.states[view.judge][own] === letter)) return [];
    const says = (/** @type {(string | null)[]} */ ...words) =>
      !text || [caseName(entry), entry.title, ...words].join("\n").toLowerCase().includes(text);
    const passes = (/** @type {Comment} */ it) =>
      (!severity || (severity === "not-low" ? it.severity !== "low" : it.severity === severity)) &&
      (!text || says(it.path, wordsOf(it.body)));
    const isOfAi = show === "unmatched";
    const unmatched = isOfAi ? unmatchedOf(at, view).filter((it) => passes(it.comment)) : [];
    const references = entry.references.filter(
      (it) => !isOfAi && (!category || it.category === category) && isShown(it, view, state) && passes(it),
    );
    const asksForComments = category || severity || state.get("why");
    const standsAlone = entry.references.length === 0 && (letter || !show) && !asksForComments && says();
    return references.length + unmatched.length > 0 || standsAlone ? [{ at, entry, view, references, unmatched }] : [];
  });
}
