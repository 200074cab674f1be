// One page of the cases that the filters select.

import { byId, element, link, muted } from "./dom.js";
import { disputed } from "./filter.js";
import { drawn } from "./markdown.js";
import { address, aiKey, caseName, DISPUTING, index, missReason, referenceKey, rowKey } from "./view.js";

/** @import { AiComment, Case, Comment, Markdown, Reference } from "./data.d.ts" */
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
 * These conditions, by what their letters say.
 * @param {string} letters
 * @param {View} view
 */
function said(letters, view, conditions = view.shown) {
  return Object.entries(OUTCOMES).flatMap(([letter, words]) => {
    const names = conditions.filter((at) => letters[at] === letter).map((at) => view.project.conditions[at]);
    return names.length > 0 ? [" · ", element("b", {}, words), ` ${names.join(", ")}`] : [];
  });
}

/**
 * The start of a comment. A click anywhere on it is one on `opener`, which is there for the keyboard.
 * @param {Markdown} body
 * @param {HTMLElement} opener
 * @param {(Node | string)[]} about
 */
function item(body, opener, ...about) {
  opener.classList.add("opener");
  const onclick = (/** @type {MouseEvent} */ { target }) => {
    const isOnControl = target instanceof Element && target.closest("a, button");
    if (!isOnControl && !getSelection()?.toString()) opener.click();
  };
  return element("li", { className: "opens", onclick }, drawn(body, EXCERPT_LENGTH), muted(opener, ...about));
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
 * @param {HTMLElement} opener
 */
export function excerpt(reference, view, opener) {
  const kinds = kind(reference).map((it) => ` · ${it}`);
  const node = item(reference.body, opener, ...kinds, ...said(reference.outcomes[view.judge], view));
  node.append(...whyMissed(reference, view));
  return node;
}

/**
 * The start of a reference comment, and what each judge says of the conditions on which they differ.
 * @param {Reference} reference
 * @param {View} view
 * @param {HTMLElement} opener
 */
function disputedExcerpt(reference, view, opener) {
  const node = item(reference.body, opener, ...kind(reference).map((it) => ` · ${it}`));
  for (const judge of [view.judge, ...view.otherJudges]) {
    const verdicts = said(reference.outcomes[judge], view, disputed(reference, view));
    node.append(muted(`Judge ${view.project.judges[judge]}`, ...verdicts));
  }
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
    : [element("li", {}, muted("No reference comment", ...said(entry.states[view.judge], view)))];
}

/**
 * Follows the name of a case.
 * @param {Case} entry
 */
export function prLink({ url }) {
  return url ? [" · ", element("a", { href: url, className: "pr" }, "Open the PR")] : [];
}

/**
 * Opens a case, at a comment if one is named. It first puts its row in the list's address, for Back to return to.
 * @param {Case} entry
 * @param {string} comment
 * @param {string} label
 */
function caseLink(entry, comment, label) {
  const row = rowKey(entry, comment);
  const node = link(address({ case: caseName(entry), comment }), label);
  node.dataset.row = row;
  node.onclick = () => history.replaceState(null, "", address({ row }));
  return node;
}

/**
 * @param {Found} found
 * @param {string} show
 */
function caseRow({ entry, view, references, unmatched }, show) {
  const describe = DISPUTING.includes(show) ? disputedExcerpt : excerpt;
  const ofReferences = references.map((reference) => {
    const key = referenceKey(entry.references.indexOf(reference));
    return describe(reference, view, caseLink(entry, key, place(reference)));
  });
  const ofAi = unmatched.map(({ condition, comment }) => {
    const opener = caseLink(entry, aiKey(condition, comment), place(comment));
    return item(comment.body, opener, " · ", element("b", {}, condition), ` · ${unmatchedName(comment, view)}`);
  });
  return element(
    "li",
    {},
    caseLink(entry, "", entry.title.trim() || entry.id),
    " ",
    element("span", { className: "muted" }, element("span", { className: "name" }, caseName(entry)), ...prLink(entry)),
    element("ul", { className: "excerpts" }, ...ofReferences, ...ofAi, ...withoutReferences(entry, view)),
  );
}

/**
 * Returns the link of the row that the address names, if it is on this page.
 * @param {Found[]} found
 * @param {URLSearchParams} state
 */
export function showList(found, state) {
  const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Math.trunc(Number(state.get("page"))) || 1));
  const onPage = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  byId("list").replaceChildren(...onPage.map((it) => caseRow(it, state.get("show") ?? "")));

  const turn = (/** @type {number} */ to, /** @type {string} */ label) =>
    to >= 1 && to <= pages ? [link(address({ page: String(to) }), label)] : [];
  const where = pages > 1 ? [element("span", {}, `Page ${page} of ${pages}`)] : [];
  byId("pages").replaceChildren(...where, ...turn(page - 1, "Previous page"), ...turn(page + 1, "Next page"));

  const row = state.get("row");
  const links = [...byId("list").querySelectorAll("a")];
  return row ? links.find((it) => it.dataset.row === row) : undefined;
}
