// Drives the report as a reader would.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, count, relo, settle, visit } from "./browser.js";
import { benchmark, browser, folder, markdown, markup, ofCase, sample, TEXT } from "./reports.js";

/** @import { Page } from "playwright-core" */

/**
 * What the list behind a link counts.
 * @param {string} href
 */
function nounOf(href) {
  if (/(silent|not-run|failed)$/.test(href)) return "case";
  if (href.endsWith("disputed")) return "verdict";
  return href.endsWith("unmatched") ? "AI comment" : "reference comment";
}

/**
 * Checks that exactly one thing is marked and that its top is in sight, and returns its text.
 * @param {Page} page
 * @param {string} within
 */
async function marked(page, within) {
  const node = page.locator(`${within} .marked`);
  await node.waitFor();
  await settle(page);
  const top = await node.evaluate((it) => it.getBoundingClientRect().top / innerHeight);
  assert.ok(top > 0.1 && top < 0.9, `it is at ${top} of the screen's height`);
  return node.innerText();
}

test("the opening says who reviewed what, how it was checked, what came out and what it cost", async () => {
  await visit(browser, sample, {}, async (page) => {
    const [subject, reviewers, check, result, cost] = await page.locator("#opening dd").allInnerTexts();
    assert.match(subject, /^22 code changes to shelfmark and tidegauge, from 18 pull requests.*synthetic/);
    assert.match(reviewers, /thorough\s+The control: told to be thorough, with nothing from the project's past/);
    assert.match(reviewers, /keen, shaky, shy\s+Reviews that were made elsewhere/);
    assert.match(check, /the first 5 comments.*same concern.*strict, in gold: Its verdicts came with/s);
    assert.match(result, /lore against thorough, within 5 comments: cannot tell. It caught 88.1% against 84.7%/);
    assert.match(cost, /374 calls: 108 to sort the past comments, 46 to learn rules, 110 to review and 110 to judge/);
    assert.equal(await page.locator("section:has(figure)").first().getAttribute("id"), "curve");
  });
  // A data root from the first release stores no curve, and has prices for its reviews alone.
  await visit(browser, markup, {}, async (page) => {
    assert.equal(await page.locator("#curve svg.wide polyline").count(), 3);
    assert.match(
      await page.innerText("#opening dd:last-child"),
      /at least \$\d.*to review.*learn the rules is not recorded/,
    );
  });
});

test("each count in a table leads to as many comments or cases", async () => {
  for (const url of [sample, markup, benchmark]) {
    await visit(browser, url, {}, async (page) => {
      const links = await page.$$eval("td a", (all) => all.map((it) => [it.getAttribute("href"), it.textContent]));
      const counts = links.filter(([href, text]) => href !== "#cases?" && /^\d+(\/|$)/.test(`${text}`));
      assert.ok(counts.length > 15);
      for (const [href, text] of counts) {
        await page.goto(url + href);
        await count(page, Number.parseInt(`${text}`, 10), nounOf(`${href}`));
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
      assert.deepEqual(await page.locator("#list .name").allTextContents(), [...names]);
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
    assert.deepEqual(await texts("#rules li"), [`${TEXT} From PR 29`]);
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
    await page.waitForSelector("#list >> text=· unmatched");
    assert.doesNotMatch((await texts("#list .muted")).join(), /false positive/);
  }));

test("a comment's Markdown is drawn, and its HTML, images and other links stay text", () =>
  visit(browser, markdown, {}, async (page) => {
    await page.click("#list .opener");
    for (const place of [".reference > .body", ".matched > .body", ".verdict:has(button) .reason"]) {
      const body = page.locator(place);
      await body.waitFor();
      assert.equal(await body.locator("p").first().innerText(), "Use a `b` c in __init__, with a Vec<T> and care:");
      assert.deepEqual(await body.locator("code").allTextContents(), ["a `b` c", "const s = `x`;\n```\n"]);
      assert.deepEqual(await body.locator(".language, strong, b, img").allTextContents(), ["care", "js"]);
      assert.deepEqual(await body.locator("li").allTextContents(), [
        "docs",
        "[run](javascript:alert(1))",
        "Image: shot",
      ]);
      const addresses = await body.locator("a").evaluateAll((all) => all.map((it) => it.getAttribute("href")));
      assert.deepEqual(addresses, ["https://example.invalid/docs", "https://example.invalid/a.png"]);
      assert.equal(await body.locator("p").last().innerText(), "<b>bold?</b>");
    }
    assert.deepEqual(await page.locator(".reason .label").allTextContents(), Array(2).fill("The judge's reason"));
  }));

test("cases and a rule's sources link to their PRs, where those are known to exist", async () => {
  const addresses = (/** @type {Page} */ page, /** @type {string} */ selector) =>
    page.$$eval(selector, (all) => all.map((it) => it.getAttribute("href")));
  await visit(browser, markdown, {}, async (page) => {
    await page.click("#list a");
    await page.waitForSelector("#case-title");
    const prs = "https://forge.invalid/team/demo/-/merge_requests";
    assert.deepEqual(await addresses(page, "#rules a, #list .pr, #case .pr"), [`${prs}/2`, `${prs}/1`, `${prs}/1`]);
  });
  await visit(browser, `${sample}#cases?project=gold&text=cart`, {}, async (page) => {
    await count(page, 2);
    assert.deepEqual(await addresses(page, "#list .pr"), ["https://github.com/example/shop/pull/1"]);
  });
  // The sample's PRs are synthetic, and a data root without a config names no forge.
  for (const url of [`${sample}#cases?project=shelfmark`, markup]) {
    await visit(browser, url, {}, async (page) => {
      await page.waitForSelector("#list li");
      assert.deepEqual(await addresses(page, "a[href^=http]"), []);
    });
  }
});

test("a case opens at the comment that was clicked, and Back returns to its row", async () => {
  for (const filters of ["", "#cases?project=tidegauge&condition=lore&show=unmatched"]) {
    await visit(browser, sample + filters, {}, async (page) => {
      const row = page.locator("#list .opens").nth(11);
      const text = await row.innerText();
      const status = await page.innerText("#count");
      for (const goBack of [() => page.goBack(), () => page.click("text=Back to the list")]) {
        await row.locator(".body").click();
        assert.ok((await marked(page, "#case")).includes(text.slice(0, 40)));
        await page.reload();
        assert.ok((await marked(page, "#case")).includes(text.slice(0, 40)));
        await goBack();
        assert.equal(await marked(page, "#list"), text);
        assert.equal(await page.innerText("#count"), status);
      }
    });
  }
});

test("what is chosen within a case leaves the list's filters and its page as they were", async () => {
  await visit(browser, `${sample}#cases?project=gold&condition=shy&judge=strict&show=missed`, {}, async (page) => {
    await count(page, 3);
    await page.click("#list a");
    await page.click("text=Show every condition");
    await page.click("#case a:text('lenient')");
    await page.waitForSelector("#case .verdict b:text('keen')");
    await page.click("text=Back to the list");
    await count(page, 3);
    assert.equal(await page.inputValue("[name=condition]"), "shy");
    assert.equal(await page.inputValue("[name=judge]"), "strict");
  });
  await visit(browser, ofCase(20), {}, async (page) => {
    await page.click("text=Next case");
    await page.waitForSelector("#case-title:text('21')");
    await page.click("text=Back to the list");
    assert.match(await marked(page, "#list"), /demo\/pr_21\//);
  });
});

test("a filter that does not apply is disabled, and has no effect", () =>
  visit(browser, `${sample}#cases?project=gold&severity=high&judge=strict&condition=keen`, {}, async (page) => {
    const disabled = (/** @type {string} */ selector) =>
      page.$$eval(selector, (all) => all.map((it) => it.getAttribute("name") ?? it.getAttribute("value")));
    await count(page, 2);
    assert.deepEqual(await disabled("select:disabled"), ["other-judge", "category"]);
    await page.selectOption("[name=project]", "shelfmark");
    await count(page, 30);
    assert.deepEqual(await disabled("select:disabled"), ["judge", "other-judge", "severity", "label"]);

    await page.selectOption("[name=condition]", "generic");
    const impossible = ["gained", "lost", "changed", "varied", "disputed", "one-judge"];
    assert.deepEqual(await disabled("[name=show] option:disabled"), impossible);
    await page.selectOption("[name=why]", "none");
    await page.selectOption("[name=show]", "caught");
    await count(page, 23);
    assert.ok(await page.isDisabled("[name=why]"));

    await page.goto(`${sample}#cases?project=shelfmark&severity=high&condition=generic&show=gained`);
    await count(page, 30);
    assert.match(await page.innerText("#remarks"), /does not apply here: Show, Severity/);
  }));

test("a list says which cases it cannot count, because they failed or were not run", async () => {
  for (const [condition, remark] of Object.entries({ shy: "1 case not run", shaky: "1 case failed" })) {
    const filters = `project=gold&judge=strict&condition=${condition}&show=caught&text=feed`;
    await visit(browser, `${sample}#cases?${filters}`, {}, async (page) => {
      await count(page, 0);
      assert.equal(await page.innerText("#remarks"), `Neither caught nor missed: ${remark}.`);
    });
  }
});

test("any two conditions can be compared, with the counts of `relo diff`", () =>
  visit(browser, sample, {}, async (page) => {
    for (const [project, against, condition] of [
      ["gold", "shy", "shaky"],
      ["gold", "shaky", "keen"],
      ["shelfmark", "lore", "generic"],
      ["tidegauge", "tuned_all", "lore"],
    ]) {
      const diff = JSON.parse(relo(folder, ["diff", against, condition, "--project", project, "--json"]))
        .comparisons[0];
      assert.ok(diff.gained.length + diff.lost.length > 0);
      await page.selectOption("[name=project]", project);
      await page.selectOption("[name=condition]", condition);
      await page.selectOption("[name=against]", against);
      for (const show of ["gained", "lost"]) {
        await page.click(`#head-to-head a:text-is('${show} ${diff[show].length}')`);
        await count(page, diff[show].length);
      }
    }
  }));

test("where judges differ, the page says on what, and leads to both verdicts", () =>
  visit(browser, sample, {}, async (page) => {
    const rows = await page.locator("#disputes-gold tbody tr").allInnerTexts();
    assert.deepEqual(rows, ["shaky\t3\t0\t1\t3", "shy\t1\t0\t0\t0"]);
    await page.click("#judges-gold td a");
    await count(page, 4, "verdicts on 3 reference comments");
    const lock = page.locator("#list .opens", { hasText: "The lock is never released" });
    assert.match(await lock.innerText(), /lenient · Caught by shaky, shy\s+Judge strict · Missed by shaky, shy/);
    await lock.locator(".opener").click();
    assert.match(await marked(page, "#case"), /Caught by shy.*The judge strict differs: Missed by shy/s);
  }));

test("on a phone, a wide table says that it scrolls, and keeps its first column", () =>
  visit(browser, sample, { viewport: { width: 375, height: 700 } }, async (page) => {
    await page.click("#recall summary");
    await page.waitForSelector("#recall .scroll-hint");
    await page.$eval("#recall .scrolls", (frame) => frame.scrollTo(frame.scrollWidth, 0));
    const lefts = await page.$$eval("#recall td", (cells) => cells.map((it) => it.getBoundingClientRect().left));
    assert.equal(await page.innerText("#recall td"), "generic");
    assert.ok(lefts[0] === 16 && lefts[1] < 16, `${lefts.slice(0, 2)}`);
    await page.setViewportSize({ width: 1280, height: 700 });
    await page.waitForSelector("#recall .scroll-hint", { state: "hidden" });
  }));

test("all above the explorer reads without JavaScript", () =>
  visit(browser, sample, { javaScriptEnabled: false }, async (page) => {
    assert.match(await page.innerText("#result"), /thorough against generic/);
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
    for (const url of [sample, markup, markdown]) {
      await visit(browser, url, { colorScheme, viewport: { width, height: 800 } }, async (page) => {
        await assertAccessible(page, "html");
        await page.click("#list .opener");
        await page.waitForSelector("#case .marked");
        await assertAccessible(page, "#cases");
      });
    }
  });
}
