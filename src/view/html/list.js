// One page of the cases that the filters select.

import { byId, counted, element, muted, prose, shortened } from "./dom.js";
import { CASE_STATES } from "./filter.js";
import { address, caseName, index, missReason, views } from "./view.js";

/** @import { AiComment, Case, Comment, Reference } from "./data.d.ts" */
/** @import { Found } from "./filter.js" */
/** @import { View } from "./view.js" */

export const PAGE_SIZE = 20;
const EXCERPT_LENGTH = 220;

/** @type {Record<string, string>} */
export const OUTCOMES = { c: "Caught by", m: "Missed by", s: "Nothing said by", n: "Not run with", f: "Failed for" };

/** @param {Comment} comment */
export function place({ path, line }) {
  if (path === null) return "general";
  return line === null ? path : `${path}:${line}`;
}

/**
 * What an AI comment that matched nothing is called.
 * @param {AiComment} comment
 * @param {View} view
 */
export function unmatchedName(comment, view) {
  if (comment.isBeyondBudget) return "beyond the budget";
  const isTooLow = view.project.isBenchmark && index.isLowNeutral && comment.severity === "low";
  const name = isTooLow ? "unmatched, and too low to count" : view.project.unmatchedName;
  return comment.triage ? `${name} · by triage: ${comment.triage.kind}` : name;
}

/**
 * What kind of comment it is, as far as that is known.
 * @param {Reference} reference
 */
export function kind({ category, severity }) {
  return [severity && `${severity} severity`, category !== "unknown" && category].flatMap((it) => (it ? [it] : []));
}

/**
 * The conditions, by what their letters say.
 * @param {string[]} letters
 * @param {View} view
 */
function said(letters, view) {
  return Object.entries(OUTCOMES).flatMap(([letter, words]) => {
    const names = view.shown
      .filter((at) => letters[view.judge][at] === letter)
      .map((at) => view.project.conditions[at]);
    return names.length > 0 ? [" · ", element("b", {}, words), ` ${names.join(", ")}`] : [];
  });
}

/**
 * @param {string} body
 * @param {(Node | string)[]} about
 */
function item(body, ...about) {
  return element("li", {}, element("p", {}, ...prose(shortened(body, EXCERPT_LENGTH))), muted(...about));
}

/**
 * The conditions that missed a comment, grouped by what is known of why.
 * @param {Reference} reference
 * @param {View} view
 */
function whyMissed(reference, view) {
  const groups = index.reasons.flatMap((reason) => {
    const names = view.shown
      .filter((at) => missReason(reference, view, at) === reason)
      .map((at) => view.project.conditions[at]);
    return names.length > 0 ? [`${reason.label} (${names.join(", ")})`] : [];
  });
  if (groups.length === 0) return [];
  return [element("p", { className: "muted why" }, element("b", {}, "Why missed"), ` ${groups.join(" · ")}`)];
}

/**
 * The start of a reference comment, who caught it, and why the others did not.
 * @param {Reference} reference
 * @param {View} view
 * @param {Node | string} where
 */
export function excerpt(reference, view, where = place(reference)) {
  const node = item(
    reference.body,
    where,
    ...kind(reference).map((it) => ` · ${it}`),
    ...said(reference.outcomes, view),
  );
  node.append(...whyMissed(reference, view));
  return node;
}

/**
 * Stands in for the excerpts of a case that has no reference comment.
 * @param {Case} entry
 * @param {View} view
 */
export function withoutReferences(entry, view) {
  return entry.references.length > 0
    ? []
    : [element("li", {}, muted("No reference comment", ...said(entry.states, view)))];
}

/** @param {URLSearchParams} state */
function meaning(state) {
  const [names, all] = [state.get("condition")?.split(","), [...views(state).values()]];
  const who = names ? names.join(" or ") : "some condition";
  const baselines = [...new Set(all.flatMap((it) => it.chosen.map(it.baselineOf)))];
  const within = index.budget ? `, within ${counted(index.budget, "comment")}` : "";
  const baseline = (baselines.length === 1 ? baselines[0] : "its baseline") + within;
  const [gained, lost] = all.some((it) => it.project.conditions.some((name) => name.includes("@")))
    ? ["larger", "smaller"].map((size) => `Caught in a ${size} share of trials by ${who} than by`)
    : [`Caught by ${who}, and missed by`, `Missed by ${who}, and caught by`];
  switch (state.get("show")) {
    case "gained":
      return `${gained} ${baseline}.`;
    case "lost":
      return `${lost} ${baseline}.`;
    case "unmatched":
      return all.every((it) => it.project.isBenchmark)
        ? "They match no golden comment."
        : "They match no reference comment, and in a history need not be wrong.";
    case "silent":
      return `Nothing was said by ${who}, so the reference comments are missed.`;
    case "not-run":
      return `Not run with ${who}, or not shown to this judge. That is neither a miss nor a failure.`;
    case "caught":
      return `Caught by ${who}.`;
    case "missed":
      return `Missed by ${names ? names.join(" and ") : "every condition"}.`;
    case "failed":
      return `The review or the verdict failed for ${who}. That is not a miss.`;
    default:
      return "";
  }
}

/**
 * @param {Found[]} found
 * @param {URLSearchParams} state
 */
export function showList(found, state) {
  const show = state.get("show");
  const size = found.reduce((sum, it) => sum + it.references.length + it.unmatched.length, 0);
  const comments = counted(size, show === "unmatched" ? "AI comment" : "reference comment");
  const cases = counted(found.length, "case");
  const total = CASE_STATES.has(show) ? `${cases} with ${comments}.` : `${comments} in ${cases}.`;
  byId("count").replaceChildren(element("b", {}, total), ` ${meaning(state)}`);

  const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Math.trunc(Number(state.get("page"))) || 1));
  const items = found
    .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
    .map(({ entry, view, references, unmatched }) =>
      element(
        "li",
        {},
        element("a", { href: address({ case: caseName(entry) }) }, entry.title.trim() || entry.id),
        " ",
        element("span", { className: "muted" }, caseName(entry)),
        element(
          "ul",
          { className: "excerpts" },
          ...references.map((it) => excerpt(it, view)),
          ...unmatched.map(({ condition, comment }) =>
            item(comment.body, element("b", {}, condition), ` · ${unmatchedName(comment, view)} · ${place(comment)}`),
          ),
          ...withoutReferences(entry, view),
        ),
      ),
    );
  byId("list").replaceChildren(...items);

  const turn = (/** @type {number} */ to, /** @type {string} */ label) =>
    to >= 1 && to <= pages ? [element("a", { href: address({ page: String(to) }) }, label)] : [];
  const where = pages > 1 ? [element("span", {}, `Page ${page} of ${pages}`)] : [];
  byId("pages").replaceChildren(...where, ...turn(page - 1, "Previous page"), ...turn(page + 1, "Next page"));
}
