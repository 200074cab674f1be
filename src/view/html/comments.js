// The comments of an open case, each as a card that knows where it belongs.

import { element, muted, prose, shortened } from "./dom.js";
import { kind, OUTCOMES, place, unmatchedName } from "./list.js";
import { missReason } from "./view.js";

/** @import { AiComment, Case, Comment, Detail } from "./data.d.ts" */
/** @import { View } from "./view.js" */
/** @typedef {{ comment: Comment, node: HTMLElement }} Card */

/**
 * A button that leads to a card.
 * @param {string} label
 * @param {HTMLElement} node
 */
export function jump(label, node) {
  const onclick = () => {
    for (let fold = node.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
      fold.open = true;
    }
    (node.querySelector("summary") ?? node).focus({ preventScroll: true });
    node.scrollIntoView({ block: "center" });
  };
  return element("button", { type: "button", onclick }, label);
}

/** @param {Comment} comment */
function body(comment) {
  return element("p", { className: "body" }, ...prose(comment.body.trim()));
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
  const preview = element("span", { className: "preview" }, ` · ${shortened(comment.body, 72)}`);
  const about = ` · AI comment ${comment.index} · ${status}`;
  const summary = element("summary", { className: "muted" }, element("b", {}, condition), about, preview);
  const className = open ? "comment matched" : "comment unmatched";
  const severity = comment.severity ? ` · ${comment.severity} severity` : "";
  const card = element("details", { className, open }, summary, body(comment), muted(place(comment), severity));
  if (comment.basedOn.length > 0) card.append(muted(`Based on ${comment.basedOn.join(", ")}`));
  if (comment.triage) card.append(muted("Triage, by a model: ", ...prose(comment.triage.reasoning)));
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
    return comments.map((comment) => ({ condition, comment, node: aiCard(comment, names[condition], view) }));
  });
  const references = entry.references.map((comment, at) => {
    const verdicts = conditions.map((condition) => {
      const review = reviews[condition];
      const matched = ai.filter((it) => it.condition === condition && it.comment.matches.includes(at));
      const reason = missReason(comment, view, condition);
      return element(
        "p",
        { className: "verdict muted" },
        element("b", {}, `${OUTCOMES[comment.outcomes[view.judge][condition]]} ${names[condition]}. `),
        ...(reason ? [element("i", { className: "why" }, `${reason.label}. `)] : []),
        ...prose("failure" in review ? (review.failure ?? "") : review.reasonings[at]),
        ...matched.flatMap((it) => [" ", jump(`AI comment ${it.comment.index}`, it.node)]),
      );
    });
    const writer = comment.isPromoted ? `promoted from ${comment.author}` : comment.author;
    const author = comment.isByBot ? `${writer}, a bot` : writer;
    const about = [author, ...kind(comment), place(comment)].filter(Boolean).join(" · ");
    const heading = muted(element("b", {}, `Reference ${at + 1}`), ` · ${about}`);
    const node = element("div", { className: "comment reference", tabIndex: -1 }, heading, body(comment), ...verdicts);
    return { comment, node };
  });
  ai.sort((a, b) => Number(b.comment.isMatched) - Number(a.comment.isMatched));
  return [...references, ...ai];
}
