// One case: its diff with the comments at their lines, and where the answers are recorded.

import { cards, jump } from "./comments.js";
import { byId, counted, element, link, muted } from "./dom.js";
import { excerpt, PAGE_SIZE, place, prLink, withoutReferences } from "./list.js";
import { address, caseName, detailOf, index, NO_CASE, rowKey, views } from "./view.js";

/** @import { Card } from "./comments.js" */
/** @import { Detail, Hunk } from "./data.d.ts" */
/** @import { Found } from "./filter.js" */
/** @import { View } from "./view.js" */

/** @type {Record<string, string>} */
const LINE_KINDS = { "+": "added", "-": "removed" };

/**
 * @param {string} kind
 * @param {number | null} number
 * @param {string} text
 */
function line(kind, number, text) {
  return element(
    "div",
    { className: `line ${kind}` },
    element("span", {}, `${number ?? ""}`),
    element("span", {}, text),
  );
}

/**
 * Takes the cards that belong at its lines out of `unplaced`. A file that has none is drawn when it is unfolded.
 * @param {string} path
 * @param {Hunk[]} hunks
 * @param {Set<Card>} unplaced
 */
function file(path, hunks, unplaced) {
  const numbers = new Set(hunks.flatMap((hunk) => hunk.lines.map(([number]) => number)));
  const own = [...unplaced].filter(({ comment }) => comment.path === path && comment.line && numbers.has(comment.line));
  for (const card of own) unplaced.delete(card);
  const summary = element("summary", {}, own.length > 0 ? `${path} · ${counted(own.length, "comment")}` : path);
  const fold = element("details", { className: "file", open: own.length > 0 }, summary);
  const draw = () => {
    for (const hunk of hunks) {
      fold.append(line("hunk", null, hunk.header));
      for (const [number, text] of hunk.lines) {
        const here = own.filter(({ comment }) => comment.line === number);
        fold.append(line(LINE_KINDS[text[0]] ?? "", number, text), ...here.map((card) => card.node));
      }
    }
    if (hunks.length === 0) fold.append(line("hunk", null, "No lines: binary, renamed, or a change of mode."));
  };
  if (fold.open) draw();
  else fold.addEventListener("toggle", draw, { once: true });
  return fold;
}

/**
 * @param {Detail["diff"]} diff
 * @param {Card[]} all
 */
function columns(diff, all) {
  const column = (/** @type {string} */ heading, /** @type {HTMLElement[]} */ nodes) =>
    element("div", {}, element("h4", {}, heading), ...nodes);
  const unplaced = new Set(all);
  const hunksOf = (/** @type {string} */ path) => diff?.hunks.filter((hunk) => hunk.path === path) ?? [];
  const files = diff?.files.map((path) => file(path, hunksOf(path), unplaced)) ?? [];
  const beside = [...unplaced].map((card) => card.node);
  const heading = diff ? "General, or outside the diff" : "Comments (the diff is not at hand)";
  const parts = [...(diff ? [column("Diff", files)] : []), ...(beside.length > 0 ? [column(heading, beside)] : [])];
  return element("div", { className: "columns" }, ...parts);
}

/**
 * @param {Detail} detail
 * @param {View} view
 */
function envelopeKeys(detail, view) {
  const keys = view.shown.flatMap((at) => {
    const review = detail.reviews[view.judge][at];
    const own = "failure" in review ? [] : Object.entries({ review: review.reviewKey, judge: review.judgeKey });
    return own.flatMap(([role, key]) =>
      key ? [muted(element("code", {}, key), ` ${role} ${view.project.conditions[at]}`)] : [],
    );
  });
  const about =
    keys.length > 0
      ? muted(element("code", {}, "relo envelopes show KEY"), " prints a request and its recorded answer.")
      : muted("None is named for this case.");
  return element("div", { className: "keys" }, element("h4", {}, "The recorded calls"), about, ...keys);
}

/**
 * @param {number} at
 * @param {Found[]} found
 * @param {URLSearchParams} state
 */
function neighbours(at, found, state) {
  const position = found.findIndex((it) => it.at === at);
  const step = (/** @type {number} */ to, /** @type {string} */ label) =>
    position >= 0 && found[to] ? [link(address({ case: caseName(found[to].entry), comment: "" }), label)] : [];
  const page = position < PAGE_SIZE ? "" : String(Math.floor(position / PAGE_SIZE) + 1);
  const row = rowKey(index.cases[at], state.get("comment"));
  return element(
    "nav",
    { ariaLabel: "Other cases" },
    link(address({ ...NO_CASE, page, row }), "Back to the list"),
    ...step(position - 1, "Previous case"),
    ...step(position + 1, "Next case"),
  );
}

/** @param {View} view */
function judges({ project, judge }) {
  if (project.judges.length < 2) return [];
  const choice = (/** @type {string} */ name) => link(address({ "case-judge": name, comment: "" }), name);
  const all = project.judges.flatMap((name, at) => [" · ", at === judge ? element("b", {}, name) : choice(name)]);
  return [muted("Judge: ", ...all.slice(1))];
}

/**
 * The list's view of a project, with what the reader has chosen within the case.
 * @param {string} project
 * @param {URLSearchParams} state
 */
function caseView(project, state) {
  const own = new URLSearchParams(state);
  const judge = state.get("case-judge");
  if (judge) own.set("judge", judge);
  if (state.has("case-conditions")) own.delete("condition");
  own.delete("other-judge");
  // An address can name a case that its own filters leave out.
  const view = views(own).get(project) ?? views(state).get(project) ?? views(new URLSearchParams()).get(project);
  if (!view) throw new Error(`this file lacks the project ${project}`);
  return view;
}

/**
 * Returns the card of the comment that the address names, if any.
 * @param {number} at
 * @param {Found[]} found
 * @param {URLSearchParams} state
 */
export function showCase(at, found, state) {
  const entry = index.cases[at];
  const detail = detailOf(at);
  const view = caseView(entry.project, state);
  const all = cards(entry, detail, view);
  const references = entry.references.map((it, own) => excerpt(it, view, jump(place(it), all[own].node)));
  const widen = link(address({ "case-conditions": "all", comment: "" }), "Show every condition");
  byId("case").replaceChildren(
    neighbours(at, found, state),
    element("h3", { id: "case-title", tabIndex: -1 }, entry.title.trim() || entry.id),
    muted(caseName(entry), ...prLink(entry), ...(view.shown.length < view.all.length ? [" · ", widen] : [])),
    ...judges(view),
    element("ul", { className: "excerpts" }, ...references, ...withoutReferences(entry, view)),
    columns(detail.diff, all),
    envelopeKeys(detail, view),
  );
  return all.find((card) => card.key === state.get("comment"))?.node;
}
