// What the judges said of a reference comment, and why.

import { element, muted } from "./dom.js";
import { dissenters } from "./filter.js";
import { OUTCOMES } from "./list.js";
import { drawn } from "./markdown.js";
import { missReason } from "./view.js";

/** @import { Detail, Reference } from "./data.d.ts" */
/** @import { View } from "./view.js" */

/**
 * @param {Detail["reviews"][number][number]} review
 * @param {number} reference
 */
function grounds(review, reference) {
  if ("failure" in review) return review.failure ? [muted(`What failed: ${review.failure}`)] : [];
  const reasoning = review.reasonings[reference];
  if (reasoning.length === 0) return [];
  const label = element("span", { className: "label" }, "The judge's reason");
  return [element("div", { className: "reason muted" }, label, drawn(reasoning))];
}

/**
 * The verdict on one condition, and then that of each judge who differs.
 * @param {{ reference: Reference, at: number, condition: number, jumps: HTMLElement[] }} subject
 * @param {Detail} detail
 * @param {View} view
 */
export function verdict({ reference, at, condition, jumps }, detail, view) {
  const outcome = (/** @type {number} */ judge) =>
    element("b", {}, `${OUTCOMES[reference.outcomes[judge][condition]]} ${view.project.conditions[condition]}. `);
  const reason = missReason(reference, view, condition);
  const why = reason ? [element("i", { className: "why" }, `${reason.label}. `)] : [];
  const node = element(
    "div",
    { className: "verdict" },
    muted(outcome(view.judge), ...why, ...jumps.flatMap((jump) => [jump, " "])),
    ...grounds(detail.reviews[view.judge][condition], at),
  );
  for (const other of dissenters(reference, view, condition)) {
    const dissent = muted(`The judge ${view.project.judges[other]} differs: `, outcome(other));
    node.append(element("div", { className: "dissent" }, dissent, ...grounds(detail.reviews[other][condition], at)));
  }
  return node;
}
