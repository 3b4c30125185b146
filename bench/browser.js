// Runs one measurement in a fresh Chromium, and drives Prowlight's page in it.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "../tests/node_modules/playwright-core/index.mjs";
import { LAUNCH } from "../tests/support/world.js";
import { FOLDER, LAST_LINE } from "./inputs.js";

/** Runs in each page before its own scripts. */
function instruments() {
  window.longestTask = 0;
  new PerformanceObserver((tasks) => tasks.getEntries().forEach((task) => (window.longestTask = Math.max(window.longestTask, task.duration)))).observe({ type: "longtask" });
  window.painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  /** The time at which the document first satisfies a test. */
  window.when = (isSo) =>
    new Promise((resolve) => {
      const check = () => isSo() && (observer.disconnect(), resolve(performance.now()));
      const observer = new MutationObserver(check);
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
      check();
    });
}

/** As long as a user takes to choose a file, in which Prowlight's worker rehearses. */
const PAUSE = 1200;
/** A new browser is busy with itself for a while. */
const BROWSER_START = 1000;

/** The profile is persistent, because an incognito one keeps blobs in memory. */
export async function inBrowser(url, measure, pause = PAUSE) {
  const profile = mkdtempSync(join(FOLDER, "profile-"));
  const context = await chromium.launchPersistentContext(profile, { ...LAUNCH, ignoreHTTPSErrors: true, viewport: { width: 1280, height: 800 } });
  try {
    const [page] = context.pages();
    page.setDefaultTimeout(300_000);
    await page.addInitScript(instruments);
    await page.waitForTimeout(BROWSER_START);
    const session = await context.browser().newBrowserCDPSession();
    const isOfPage = ({ type, id }) => type === "renderer" && !readFileSync(`/proc/${id}/cmdline`, "utf8").includes("--top-chrome-webui");
    const renderers = async () => (await session.send("SystemInfo.getProcessInfo")).processInfo.filter(isOfPage);
    const peakOf = ({ id }) => readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1000;
    const peak = async () => Math.max(...(await renderers()).map(peakOf));
    const empty = await peak();
    await page.goto(url);
    await page.waitForTimeout(url === "about:blank" ? 0 : pause);
    await page.evaluate(() => (window.longestTask = 0));
    const figures = await measure(page);
    return { longestTask: await page.evaluate(() => window.longestTask), memory: (await peak()) - empty, ...figures };
  } finally {
    await context.close();
    rmSync(profile, { recursive: true, force: true });
  }
}

/** From choosing the files, or submitting the URL, to the first lines, the first card, and all cards painted. */
export async function open(page, input, expected = "") {
  await page.evaluate(() => {
    const start = new Promise((resolve) => ["change", "submit"].forEach((name) => addEventListener(name, () => resolve(performance.now()), true)));
    const since = async (selector) => {
      await window.when(() => document.querySelector(selector));
      await window.painted();
      return performance.now() - (await start);
    };
    const done = "main[aria-busy=false] :is(.verdict, .problem)";
    window.times = Promise.all([`.preview .line, ${done}`, `article, ${done}`, done].map(since));
  });
  if (input.includes?.("://")) await page.fill("#url", input).then(() => page.keyboard.press("Enter"));
  else await page.setInputFiles("input[type=file]", input);
  const [first, firstCard, shown] = await page.evaluate(() => window.times);
  const verdict = await page.locator("h1, .problem").textContent();
  if (!verdict.startsWith(expected)) throw new Error(`a wrong report: ${verdict}`);
  return { first, firstCard, shown };
}

/** Opens the log and goes to its last line. */
export function goToEnd(page) {
  return page.evaluate(async (lastLine) => {
    const start = performance.now();
    location.hash = "#log=&lines=4000000000";
    await window.when(() => document.querySelector(".window")?.textContent.includes(lastLine));
    return performance.now() - start;
  }, LAST_LINE);
}

/** From pressing Enter to the final count. */
export async function count(page, pattern, isRegex, isAfterPause) {
  await page.fill("#search", "");
  await page.locator(".tools .count").waitFor({ state: "detached" });
  if ((await page.getByRole("button", { name: "Regex" }).getAttribute("aria-pressed")) !== String(isRegex)) await page.getByRole("button", { name: "Regex" }).click();
  await page.waitForTimeout(isAfterPause ? 600 : 0);
  return page.evaluate(async (pattern) => {
    const box = document.querySelector("#search");
    const counted = () => document.querySelector(".lines[aria-busy=false]") && document.querySelector(".tools .count")?.textContent.match(/([\d,]+) lines?$/);
    box.value = pattern;
    const start = performance.now();
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    return { time: (await window.when(counted)) - start, matches: Number(counted()[1].replaceAll(",", "")) };
  }, pattern);
}

export async function scrollAround(page, selector) {
  await page.hover(selector);
  for (const distance of [...Array(30).fill(-400), ...Array(30).fill(600)]) await page.mouse.wheel(0, distance).then(() => page.waitForTimeout(16));
}
