// Drives the report as a reader would: of the sample beside a small benchmark, of that benchmark alone, and of a
// project whose every text is markup.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { assertAccessible, count, launch, relo, visit } from "./browser.js";
import { added, writeDataRoot } from "./workspace.js";

const TEXT = `=cmd|x <script>alert(1)</script> <!-- <script> \\input{x} "'><img src=x onerror=alert(2)> &amp; 5% #a+b`;
const PATH = `src/${"long/".repeat(20)}</script><!--.js`;

const folder = mkdtempSync(join(tmpdir(), "relo-report-"));
for (const name of ["reviewlore.yaml", "prompts", "data", "subject-repos"]) {
  cpSync(fileURLToPath(new URL(`../../${name}`, import.meta.url)), join(folder, name), { recursive: true });
}
const golden = ["import", "golden", fileURLToPath(new URL("golden", import.meta.url)), "--project", "gold"];
relo(folder, golden);
relo(folder, ["report", "shelfmark", "tidegauge", "gold"], 4);
relo(folder, ["report", "gold", "--severity", "low-neutral", "--html", "gold.html"], 4);
const benchmark = pathToFileURL(join(folder, "gold.html")).href;
const sample = pathToFileURL(join(folder, "report.html")).href;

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
const markup = pathToFileURL(join(bare, "report.html")).href;
const ofCase = (/** @type {number} */ number) => `${markup}#cases?case=demo/pr_${number}/rev_aaaaaaaa`;

const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

test("each count in a table leads to as many comments or cases", async () => {
  for (const url of [sample, markup, benchmark]) {
    await visit(browser, url, {}, async (page) => {
      const links = await page.$$eval("td a", (all) => all.map((it) => [it.getAttribute("href"), it.textContent]));
      const counts = links.filter(([href, text]) => href !== "#cases?" && /^\d+(\/|$)/.test(`${text}`));
      assert.ok(counts.length > 15);
      for (const [href, text] of counts) {
        await page.goto(url + href);
        const comments = href?.endsWith("unmatched") ? "AI comment" : "reference comment";
        await count(
          page,
          Number.parseInt(`${text}`, 10),
          /(silent|not-run|failed)$/.test(`${href}`) ? "case" : comments,
        );
      }
    });
  }
});

test("gained and lost are those of `relo diff`", () =>
  visit(browser, sample, {}, async (page) => {
    /** @type {Record<string, { project: string, id: string }[]>} */
    const diff = JSON.parse(relo(folder, ["diff", "thorough", "tuned_all", "--json"])).comparisons[0];
    assert.ok(diff.gained.length > 0);
    await page.selectOption("[name=project]", "(pooled)");
    await page.selectOption("[name=condition]", "tuned_all");
    for (const show of ["gained", "lost"]) {
      await page.selectOption("[name=show]", show);
      await count(page, diff[show].length);
      const names = new Set(diff[show].map((it) => `${it.project}/${it.id.replace(/\/idx_\d+$/, "")}`));
      assert.deepEqual(await page.locator("#list > li > span").allTextContents(), [...names]);
    }
  }));

test("filters combine, pages turn, and Back undoes each step", () =>
  visit(browser, markup, {}, async (page) => {
    await count(page, 28);
    assert.equal(await page.locator("#list > li").count(), 20);
    await page.click("text=Next page");
    await page.waitForSelector("text=Page 2 of 2");
    assert.equal(await page.locator("#list > li").count(), 8);
    await page.selectOption("[name=condition]", "tuned_all");
    for (const [show, expected] of Object.entries({ gained: 8, lost: 4, missed: 8, failed: 4, caught: 16 })) {
      await page.selectOption("[name=show]", show);
      await count(page, expected, show === "failed" ? "case" : undefined);
    }
    await page.selectOption("[name=category]", TEXT);
    await count(page, 8);
    await page.locator("[name=text]").pressSequentially("PR_2");
    await count(page, 4);
    await page.reload();
    await count(page, 4);
    for (const expected of [8, 16, 4]) {
      await page.goBack();
      await count(page, expected, expected === 4 ? "case" : undefined);
    }
    assert.equal(await page.inputValue("[name=show]"), "failed");
  }));

test("each miss says what is known of why, and the misses can be listed by that", () =>
  visit(browser, `${markup}#cases?condition=generic&show=missed`, {}, async (page) => {
    await count(page, 8);
    await page.selectOption("[name=why]", "same-line");
    await count(page, 8);
    const reasons = new Set(await page.locator("#list .why").allTextContents());
    assert.ok(reasons.has("Why missed Comment on that line (generic, generic@2)"));
    await page.click("#list a");
    await page.waitForSelector("#case-title");
    assert.deepEqual(await page.locator(".verdict .why").allTextContents(), Array(2).fill("Comment on that line. "));
    await page.goBack();
    await page.selectOption("[name=why]", "other-condition");
    await count(page, 0);
  }));

test("the misses of each reason are as many as `relo results` counts", () =>
  visit(browser, `${sample}#cases?project=shelfmark&condition=generic`, {}, async (page) => {
    /** @type {Record<string, number>} */
    const counts = JSON.parse(relo(folder, ["results", "shelfmark", "--json"])).misses.shelfmark.generic;
    assert.ok(counts.caught_by_other_condition > 0 && counts.none_of_these > 0);
    for (const [at, expected] of Object.values(counts).entries()) {
      await page.selectOption("[name=why]", { index: at + 1 });
      await count(page, expected);
    }
  }));

test("the keyboard leads from the answer to a comment at its line", () =>
  visit(browser, sample, {}, async (page) => {
    const pressOn = async (/** @type {string} */ selector, key = "Enter") => {
      for (let tabs = 0; (await page.locator(`${selector}:focus`).count()) === 0; tabs++) {
        assert.ok(tabs < 12, `Tab does not reach ${selector}`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press(key);
    };
    await pressOn("header a");
    await page.waitForSelector("#count:focus");
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.type("no such words");
    await count(page, 0);
    await page.goBack();
    await page.waitForSelector("#count:focus");
    await pressOn("#list a");
    await page.waitForSelector("#case-title:focus");
    await pressOn(".excerpts button", "Space");
    await page.waitForSelector(".file .line + .reference:focus");
    const key = await page.locator(".keys code").nth(1).innerText();
    assert.match(relo(folder, ["envelopes", "show", key]), /review/);
  }));

test("markup stays text, and comments are at their lines or beside the diff", () =>
  visit(browser, ofCase(2), {}, async (page) => {
    const texts = (/** @type {string} */ selector) => page.locator(selector).allTextContents();
    await page.waitForSelector("#case-title");
    assert.deepEqual(await texts("#case-title"), [`${TEXT} 2`]);
    assert.deepEqual(await texts(".line:has(+ .reference)"), [`2+${TEXT}`]);
    assert.deepEqual(await texts(".file .matched .body"), [`${TEXT} inside`]);
    const beside = new Set(await texts(".columns > :last-child .unmatched .body"));
    assert.deepEqual([...beside], [`${TEXT} outside`, `${TEXT} general`]);
    assert.deepEqual(await texts("#rules li"), [`${TEXT} PR 29`]);
    assert.ok((await texts("#categories td")).includes(TEXT));
    assert.equal(await page.locator("img, script:not([type='application/json'], [type=module])").count(), 0);

    await page.goto(ofCase(28));
    await page.waitForSelector("text=the diff is not at hand");
    assert.deepEqual(await texts(".verdict b"), [
      "Failed for generic. ",
      "Missed by generic@2. ",
      "Caught by tuned_all. ",
    ]);
    assert.equal(await page.locator(".comment").count(), 7);
  }));

test("a benchmark has its own conditions and judges, and silent, not run and failed differ", () =>
  visit(browser, `${sample}#cases?project=gold`, {}, async (page) => {
    const texts = (/** @type {string} */ selector) => page.locator(selector).allTextContents();
    await count(page, 5);
    assert.match(
      await page.innerText("#list"),
      /No reference comment · Nothing said by shaky, shy.*critical severity/s,
    );
    assert.deepEqual(await texts("[name=condition] option:not([hidden])"), ["Any", "keen", "shaky", "shy"]);
    await page.selectOption("[name=show]", "failed");
    await count(page, 0, "case");
    await page.selectOption("[name=judge]", "strict");
    await count(page, 1, "case");
    assert.match(await page.innerText("#list"), /Caught by keen · Not run with shy · Failed for shaky/);
    await page.selectOption("[name=show]", "silent");
    await count(page, 2, "case");
    assert.match(await page.innerText("#list"), /Missed by shaky · Nothing said by shy/);

    await page.selectOption("[name=show]", "unmatched");
    await count(page, 5, "AI comment");
    await page.click("#list a:text('Add a cart')");
    await page.waitForSelector("#case-title");
    assert.equal((await texts(".unmatched summary")).filter((it) => /false positive.*strict/.test(it)).length, 3);
    await page.click("#case a:text('lenient')");
    await page.waitForSelector("#case b:text('lenient')");
    assert.equal((await texts(".unmatched summary")).filter((it) => /false positive.*lenient/.test(it)).length, 2);
    await assertAccessible(page, "#cases");

    await page.goto(`${sample}#cases?project=shelfmark&show=unmatched`);
    await page.waitForSelector("#list >> text=· unmatched ·");
    assert.doesNotMatch((await texts("#list .muted")).join(), /false positive/);
  }));

test("all above the explorer reads without JavaScript", () =>
  visit(browser, sample, { javaScriptEnabled: false }, async (page) => {
    assert.match(await page.innerText("h1"), /than generic/);
    assert.ok(await page.isVisible("#differences svg.wide"));
    await page.click("#differences summary");
    assert.ok(await page.isVisible("#differences table"));
    assert.ok(await page.isHidden("#filters"));
  }));

for (const [colorScheme, width] of /** @type {const} */ ([
  ["light", 1280],
  ["dark", 1280],
  ["light", 375],
])) {
  test(`${colorScheme}, ${width} px wide: no serious axe-core finding, and no sideways scroll`, async () => {
    for (const url of [sample, markup]) {
      await visit(browser, url, { colorScheme, viewport: { width, height: 800 } }, async (page) => {
        await assertAccessible(page, "html");
        await page.click("#list a");
        await page.waitForSelector("#case-title");
        await assertAccessible(page, "#cases");
      });
    }
  });
}
