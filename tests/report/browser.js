// Runs `relo`, opens what it writes in Chromium, and checks what must hold of every page.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

/**
 * Returns what it prints. The environment is empty, so that no agent or login can be found.
 * @param {string} folder
 * @param {string[]} args
 */
export function relo(folder, args, exit = 0) {
  const run = spawnSync(process.env.RELO ?? "relo", args, { cwd: folder, env: {}, encoding: "utf8", maxBuffer: 1e8 });
  if (run.status !== exit) throw new Error(`relo ${args.join(" ")} exited ${run.status}: ${run.error ?? run.stderr}`);
  return run.stdout;
}

export function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const executablePath = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error(`none of ${names.join(", ")} is on PATH`);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Fails if the page logs anything, opens a dialog, or asks for anything but itself.
 * @param {Browser} browser
 * @param {string} url
 * @param {BrowserContextOptions} options
 * @param {(page: Page) => Promise<void>} use
 */
export async function visit(browser, url, options, use) {
  const page = await browser.newPage({ ...options, offline: true });
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => complaints.push(`dialog: ${dialog.message()}`)));
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== url.split("#")[0]) complaints.push(`request: ${request.url()}`);
  });
  try {
    await page.goto(url);
    await use(page);
    assert.deepEqual(complaints, []);
  } finally {
    await page.close();
  }
}

/**
 * Waits for the page to follow a new address, which it does in a task of its own.
 * @param {Page} page
 */
export async function settle(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

/**
 * Checks how many things the explorer says it has found.
 * @param {Page} page
 * @param {number} expected
 */
export async function count(page, expected, noun = "reference comment") {
  await settle(page);
  assert.match(await page.innerText("#count"), new RegExp(`^${expected} ${noun}`), page.url());
}

/**
 * With everything unfolded.
 * @param {Page} page
 * @param {string} part
 */
export async function assertAccessible(page, part) {
  await page.evaluate(axe.source);
  const found = await page.evaluate(async (part) => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const { violations } = await axe.run(part, { resultTypes: ["violations"] });
    const serious = violations.filter((it) => it.impact === "serious" || it.impact === "critical");
    return {
      violations: serious.map((it) => `${it.id}: ${it.nodes[0].html} ${it.nodes[0].failureSummary}`),
      sideways: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    };
  }, part);
  assert.deepEqual(found, { violations: [], sideways: 0 });
}
