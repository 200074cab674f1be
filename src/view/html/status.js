// Says what the list holds, and what it leaves out.

import { ignoredFilters } from "./controls.js";
import { byId, counted, element, link, muted } from "./dom.js";
import { disputed, share } from "./filter.js";
import { address, CASE_STATES, COMPARING, currentState, index, setUp, views, wantedProjects } from "./view.js";

/** @import { Found } from "./filter.js" */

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
    case "changed":
      return `Gained or lost by ${who}, against ${baseline}.`;
    case "varied":
      return `Caught by some of ${names ? names.join(", ") : "the conditions"}, and missed by others.`;
    case "disputed":
      return "One judge says that a condition caught the comment, and another that it missed it.";
    case "one-judge":
      return `This judge says that ${who} caught the comment, and ${state.get("other-judge") ?? "another"} does not.`;
    case "unmatched":
      return all.every((it) => it.project.isBenchmark)
        ? "They match no reference comment."
        : "They match no reference comment, and need not be wrong.";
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
 * @param {string} show
 */
function total(found, show) {
  const size = found.reduce((sum, it) => sum + it.references.length + it.unmatched.length, 0);
  const comments = counted(size, show === "unmatched" ? "AI comment" : "reference comment");
  const cases = counted(found.length, "case");
  if (CASE_STATES.has(show)) return `${cases} with ${comments}.`;
  if (show !== "disputed") return `${comments} in ${cases}.`;
  const verdicts = found.flatMap(({ references, view }) => references.flatMap((it) => disputed(it, view)));
  return `${counted(verdicts.length, "verdict")} on ${comments} in ${cases}.`;
}

/**
 * One condition against another, over all the comments that both were judged on.
 * @param {URLSearchParams} state
 */
function headToHead(state) {
  const condition = state.get("condition");
  const against = state.get("against");
  if (!condition || !against || condition.includes(",")) return [];
  const all = views(state);
  const gains = index.cases.flatMap((entry) => {
    const view = all.get(entry.project);
    if (!view) return [];
    const outcomes = entry.references.map((reference) => reference.outcomes[view.judge]);
    return outcomes.map((letters) => share(letters, view, condition) - share(letters, view, against));
  });
  const judged = gains.filter((gain) => !Number.isNaN(gain));
  const unfiltered = { why: "", category: "", severity: "", label: "", text: "", page: "" };
  const shifted = (/** @type {string} */ show, /** @type {number} */ sign) => {
    const count = judged.filter((gain) => Math.sign(gain) === sign).length;
    return link(address({ ...unfiltered, show }, state), `${show} ${count}`);
  };
  const projects = all.size < index.projects.length ? [...all.keys()].map((name) => ` --project ${name}`) : [];
  const judge = state.has("judge") ? ` --judge ${state.get("judge")}` : "";
  const node = muted(
    `Of the ${counted(judged.length, "reference comment")} that both were judged on, ${condition} `,
    shifted("gained", 1),
    " and ",
    shifted("lost", -1),
    ` against ${against}. To test whether that is chance, run `,
    element("code", {}, `relo diff ${against} ${setUp(condition)}${projects.join("")}${judge}`),
    ".",
  );
  node.id = "head-to-head";
  return [node];
}

/**
 * The cases on which a named condition has no verdict, so that a short list is not taken for a result.
 * @param {URLSearchParams} state
 */
function unjudged(state) {
  const show = state.get("show") ?? "";
  if (!state.has("condition") || CASE_STATES.has(show)) return [];
  const all = views(state);
  const isCompared = state.has("against") || COMPARING.includes(show);
  const count = (/** @type {string} */ letter) =>
    index.cases.filter((entry) => {
      const view = all.get(entry.project);
      return view && (isCompared ? view.shown : view.chosen).some((at) => entry.states[view.judge][at] === letter);
    }).length;
  const parts = [];
  if (count("n") > 0) parts.push(`${counted(count("n"), "case")} not run`);
  if (count("f") > 0) parts.push(`${counted(count("f"), "case")} failed`);
  return parts.length > 0 ? [muted(`Neither caught nor missed: ${parts.join(", ")}.`)] : [];
}

/** @param {URLSearchParams} state */
function leftOut(state) {
  const all = views(state);
  const projects = wantedProjects(state).filter((project) => !all.has(project.name));
  const ignored = ignoredFilters(currentState(), state);
  const remarks = [];
  if (projects.length > 0) {
    const names = projects.map((project) => project.name).join(", ");
    remarks.push(muted(`Left out, for lack of the chosen conditions or judges: ${names}.`));
  }
  if (ignored.length > 0) remarks.push(muted(`Ignored, because it does not apply here: ${ignored.join(", ")}.`));
  return remarks;
}

/**
 * @param {Found[]} found
 * @param {URLSearchParams} state
 */
export function showStatus(found, state) {
  byId("count").replaceChildren(element("b", {}, total(found, state.get("show") ?? "")), ` ${meaning(state)}`);
  byId("remarks").replaceChildren(...headToHead(state), ...unjudged(state), ...leftOut(state));
}
