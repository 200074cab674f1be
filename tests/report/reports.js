// Makes the reports that the tests open: of the sample beside a small benchmark, of that benchmark alone, of a
// project whose every text is markup, and of one whose comments are Markdown.

import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch, relo } from "./browser.js";
import { added, writeDataRoot } from "./workspace.js";

export const TEXT = `=cmd|x <script>alert(1)</script> <!-- <script> \\input{x} "'><img src=x onerror=alert(2)> &amp; 5% #a+b`;
const PATH = `src/${"long/".repeat(20)}</script><!--.js`;

export const folder = mkdtempSync(join(tmpdir(), "relo-report-"));
for (const name of ["reviewlore.yaml", "prompts", "data", "subject-repos"]) {
  cpSync(fileURLToPath(new URL(`../../${name}`, import.meta.url)), join(folder, name), { recursive: true });
}
const golden = ["import", "golden", fileURLToPath(new URL("golden", import.meta.url)), "--project", "gold"];
relo(folder, golden);
relo(folder, ["report", "shelfmark", "tidegauge", "gold"], 4);
relo(folder, ["report", "gold", "--severity", "low-neutral", "--html", "gold.html"], 4);
export const benchmark = pathToFileURL(join(folder, "gold.html")).href;
export const sample = pathToFileURL(join(folder, "report.html")).href;

// By generic, generic@2 and tuned_all, four times over. Only the last case has no diff.
const marks = Array(4).fill(["+++", "--+", "+-+", "+--", "---", "+-?", "?-+"]).flat();
const cases = marks.map((marks, at) => ({
  title: `${TEXT} ${at + 1}`,
  path: PATH,
  line: 2,
  body: TEXT,
  category: at % 2 ? TEXT : "Logic Error",
  diff: at < 27 ? added(PATH, ["first", TEXT]) : "",
  comments: [`${TEXT} inside`, `${TEXT} outside`, `${TEXT} general`],
  marks,
}));
const bare = join(folder, "bare");
writeDataRoot(join(bare, "data"), ["generic", "generic@2", "tuned_all"], cases, TEXT);
relo(bare, ["report", "-o", "data"], 4);
export const markup = pathToFileURL(join(bare, "report.html")).href;
export const ofCase = (/** @type {number} */ number) => `${markup}#cases?case=demo/pr_${number}/rev_aaaaaaaa`;

const MARKDOWN = [
  "Use ``a `b` c`` in __init__, with a Vec<T> and **care**:",
  "````js\nconst s = `x`;\n```\n````",
  "1. [docs](https://example.invalid/docs)\n2. [run](javascript:alert(1))\n3. ![shot](https://example.invalid/a.png)",
  "<b>bold?</b>",
].join("\n\n");
const written = { ...cases[0], title: "Add a file", path: "a.js", body: MARKDOWN, diff: added("a.js", ["1", "2"]) };
const configured = join(folder, "configured");
writeDataRoot(
  join(configured, "data"),
  ["generic", "tuned_all"],
  [{ ...written, comments: [MARKDOWN, "Add a test."], marks: "+-" }],
  "Name things well.",
);
const project = "{platform: gitlab, repo: team/demo, url: 'https://forge.invalid', subject_repo: none}";
writeFileSync(join(configured, "reviewlore.yaml"), `conditions: [generic, tuned_all]\nprojects:\n  demo: ${project}\n`);
relo(configured, ["report"]);
export const markdown = pathToFileURL(join(configured, "report.html")).href;

export const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});
