// Writes a data root whose reviews and verdicts are scripted. They say nothing of any model.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * One case with one reference comment. `marks` has a sign for each condition: `+` caught, `-` missed, `?` failed.
 * Each review's first comment is on the reference's line, and its last is a general one.
 * @typedef {object} Scripted
 * @property {string} title
 * @property {string} path
 * @property {number} line
 * @property {string} body
 * @property {string} category
 * @property {string} diff
 * @property {string[]} comments
 * @property {string} marks
 */

/**
 * @param {string} root
 * @param {string[]} conditions
 * @param {Scripted[]} cases
 * @param {string} rule
 */
export function writeDataRoot(root, conditions, cases, rule) {
  const write = (/** @type {string} */ path, /** @type {object} */ content) => {
    const file = join(root, "demo", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(content));
  };
  const sha = "a".repeat(40);
  cases.forEach(({ title, path, line, body, category, diff, comments, marks }, at) => {
    const number = at + 1;
    const comment = { author: "reviewer-1", body, file_path: path, line_number: line, commit_sha: sha, category };
    const review_threads = [{ comments: [comment] }];
    const pr = {
      platform: "github",
      project: "example/demo",
      number,
      title,
      author: "author-1",
      base_ref: "main",
      review_threads,
    };
    write(`3_labeled/pr_${number}.json`, pr);
    conditions.forEach((condition, column) => {
      const folder = `${condition}/pr_${number}/rev_${sha.slice(0, 8)}`;
      if (column === 0) write(`6_reviews/${folder}/context.json`, { diff });
      if (marks[column] === "?") return;
      const inline = comments.slice(0, -1).map((comment, n) => ({ file_path: path, line_number: line + n, comment }));
      const general = [{ comment: comments.at(-1) }];
      const cost_usd = 0.2 + 0.05 * column + 0.01 * (at % 7);
      write(`6_reviews/${folder}/review.json`, { inline_comments: inline, general_comments: general, cost_usd });
      const found = marks[column] === "+" ? { verdict: "match", matched_ai_comment_index: 0 } : { verdict: "no_match" };
      const verdict = { human_comment_index: 0, human_file: path, human_line: line, reasoning: body, ...found };
      write(`7_judgments/${folder}/verdicts.json`, { verdicts: [verdict] });
    });
  });
  const revisions = cases.map((_, at) => ({ pr_number: at + 1, head_sha: sha, merge_base_sha: sha }));
  write("4_split/testable_revisions.json", revisions);
  write("5_optimization/snapshots/tuned_all.json", { "Code Defect": [{ text: rule, source_prs: [cases.length + 1] }] });
}

/**
 * The diff that adds a file.
 * @param {string} path
 * @param {string[]} lines
 */
export function added(path, lines) {
  return `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join("")}`;
}
