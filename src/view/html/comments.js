// The comments of an open case, each as a card that knows where it belongs.

import { element, muted, shortened } from "./dom.js";
import { kind, place, unmatchedName } from "./list.js";
import { drawn, wordsOf } from "./markdown.js";
import { verdict } from "./verdicts.js";
import { aiKey, referenceKey } from "./view.js";

/** @import { AiComment, Case, Comment, Detail } from "./data.d.ts" */
/** @import { View } from "./view.js" */
/** @typedef {{ key: string, comment: Comment, node: HTMLElement }} Card */

/**
 * Unfolds a card, makes it the one that is marked, and goes there.
 * @param {HTMLElement} node
 */
export function mark(node) {
  for (let fold = node.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  for (const other of document.querySelectorAll(".marked")) other.classList.remove("marked");
  node.classList.add("marked");
  (node.querySelector("summary") ?? node).focus({ preventScroll: true });
  node.scrollIntoView();
}

/**
 * A button that leads to a card.
 * @param {string} label
 * @param {HTMLElement} node
 */
export function jump(label, node) {
  return element("button", { type: "button", onclick: () => mark(node) }, label);
}

/**
 * What a comment says it is based on: a rule such as `R12`, or a past comment such as `P812.3`.
 * @param {string} id
 * @param {View} view
 */
function basis(id, view) {
  const pr = id.match(/^P(\d+)\.\d+$/)?.[1];
  if (pr) return muted(`Based on a past comment on PR ${pr} (${id}).`);
  const rule = document.querySelector(`[data-rule="${CSS.escape(`${view.project.name} ${id}`)}"] > span`);
  return muted(`Based on rule ${id}`, rule ? `: ${rule.textContent}` : ".");
}

/**
 * @param {AiComment} comment
 * @param {string} condition
 * @param {View} view
 */
function aiCard(comment, condition, view) {
  const [open, numbers] = [comment.isMatched, comment.matches.map((at) => at + 1).join(", ")];
  const matched = numbers ? `matched reference ${numbers}` : "matched, but it is not recorded what";
  const status = open ? matched : unmatchedName(comment, view);
  const preview = element("span", { className: "preview" }, ` · ${shortened(wordsOf(comment.body), 72)}`);
  const about = ` · AI comment ${comment.index} · ${status}`;
  const summary = element("summary", { className: "muted" }, element("b", {}, condition), about, preview);
  const className = open ? "comment matched" : "comment unmatched";
  const severity = comment.severity ? ` · ${comment.severity} severity` : "";
  const card = element("details", { className, open }, summary, drawn(comment.body), muted(place(comment), severity));
  card.append(...comment.basedOn.map((id) => basis(id, view)));
  if (comment.triage) {
    const label = element("span", { className: "label" }, "Triage, by a model");
    card.append(element("div", { className: "reason muted" }, label, drawn(comment.triage.reasoning)));
  }
  return card;
}

/**
 * The reference comments with their verdicts, in order, and then the AI comments, the matched ones first.
 * @param {Case} entry
 * @param {Detail} detail
 * @param {View} view
 * @returns {Card[]}
 */
export function cards(entry, detail, view) {
  const [reviews, conditions, names] = [detail.reviews[view.judge], view.shown, view.project.conditions];
  const ai = conditions.flatMap((condition) => {
    const review = reviews[condition];
    const comments = "failure" in review ? [] : review.comments;
    return comments.map((comment) => ({
      key: aiKey(names[condition], comment),
      condition,
      comment,
      node: aiCard(comment, names[condition], view),
    }));
  });
  const references = entry.references.map((comment, at) => {
    const verdicts = conditions.map((condition) => {
      const matched = ai.filter((it) => it.condition === condition && it.comment.matches.includes(at));
      const jumps = matched.map((it) => jump(`AI comment ${it.comment.index}`, it.node));
      return verdict({ reference: comment, at, condition, jumps }, detail, view);
    });
    const writer = comment.isPromoted ? `promoted from ${comment.author}` : comment.author;
    const author = comment.isByBot ? `${writer}, a bot` : writer;
    const about = [author, ...kind(comment), place(comment)].filter(Boolean).join(" · ");
    const heading = muted(element("b", {}, `Reference ${at + 1}`), ` · ${about}`);
    const node = element("div", { className: "comment reference", tabIndex: -1 }, heading, drawn(comment.body));
    node.append(...verdicts);
    return { key: referenceKey(at), comment, node };
  });
  ai.sort((a, b) => Number(b.comment.isMatched) - Number(a.comment.isMatched));
  return [...references, ...ai];
}
