import assert from "node:assert/strict";
import { putBuild } from "../support/builds.js";
import { pageTest } from "../support/suite.js";

const LINES = 2_100_000;
const SPECIAL = {
  3: "\x1b[31mred\x1b[0m text at https://example.com/a?b=1.",
  1_000_000: `a \x1b[1mneedle\x1b[0m here ${"long ".repeat(200)}`,
  1_500_000: "--- FAIL: TestDeep (0.00s)",
  2_050_000: "a needle here too",
};
const LOG = Buffer.from(Array.from({ length: LINES }, (_, at) => SPECIAL[at + 1] ?? `line ${at + 1}`).join("\n"));

/** Waits until a line is drawn under its own number, inside the viewport. */
const seen = (page, number, mark = "") =>
  page.waitForFunction(
    ([number, mark, start]) => {
      const line = document.querySelector(`.line${mark}:has([data-line='${number}'])`);
      const [own, view] = [line, document.querySelector(".lines")].map((element) => element?.getBoundingClientRect());
      return line?.textContent.startsWith(start) && own.top >= view.top - 1 && own.bottom <= view.bottom + 1;
    },
    // eslint-disable-next-line no-control-regex
    [number, mark, SPECIAL[number]?.replace(/\x1b\[\d+m/g, "").slice(0, 12) ?? `line ${number}`],
  );

const topLine = (page) =>
  page.evaluate(() => {
    const { left, top } = document.querySelector(".lines").getBoundingClientRect();
    return Number(document.elementFromPoint(left + 20, top + 9)?.dataset.line);
  });

pageTest("jumps, search and keys land on the right line among two million", async ({ page, choose, file }) => {
  await choose(file("long.log", LOG));
  await page.getByRole("button", { name: "Show in log" }).click();
  await seen(page, 1_500_000, ".marked.failure");
  await page.getByText("2,100,000 lines").waitFor();
  await page.keyboard.press("G");
  await seen(page, LINES);
  await page.keyboard.press("g");
  await seen(page, 1);
  assert.equal(await page.locator(".line .c1").textContent(), "red");
  assert.equal(await page.locator(".line a").getAttribute("href"), "https://example.com/a?b=1");

  await page.keyboard.press("/");
  await page.keyboard.type("a needle here");
  await seen(page, 1_000_000, ".marked");
  await page.getByText("1 of 2 lines").waitFor();
  await page.keyboard.press("Enter");
  await seen(page, 2_050_000, ".marked");
  await page.keyboard.press("Escape");
  await page.keyboard.press("N");
  await seen(page, 1_000_000, ".marked");
  await page.keyboard.press("f");
  await seen(page, 1_500_000, ".marked");
  await page.keyboard.press(":");
  await page.keyboard.type("1,234,567\n");
  await seen(page, 1_234_567, ".marked");

  await page.getByRole("button", { name: "Regex" }).click();
  await page.getByLabel("Search the log").fill("^line 19+$");
  await page.getByText(/of 6 lines/).waitFor();
  await page.getByLabel("Search the log").fill("(line");
  await page.getByText("Not a valid regular expression").waitFor();
});

pageTest("the wheel moves line for line, and the scrollbar reaches both ends", async ({ page, choose, file }) => {
  await choose(file("long.log", LOG));
  await page.evaluate(() => (location.hash = "log=&lines=700000"));
  await seen(page, 700_000);
  const start = await topLine(page);
  await page.hover(".lines");
  for (let turn = 1; turn <= 6; turn++) {
    await page.mouse.wheel(0, 19 * 20);
    await page.waitForTimeout(turn % 2 ? 100 : 450);
  }
  await seen(page, start + 121);
  assert.equal(await topLine(page), start + 120);
  for (const [top, line] of [[1e9, LINES], [0, 1]]) {
    await page.locator(".lines").evaluate((lines, top) => (lines.scrollTop = top), top);
    await seen(page, line);
  }
});

pageTest("filters, errors only and wrapping keep the right numbers", async ({ page, choose, file }) => {
  const numbers = (expected) => page.waitForFunction((expected) => [...document.querySelectorAll("[data-line]")].map((line) => line.dataset.line).join() === expected, expected.join());
  await choose(file("long.log", LOG));
  await page.getByRole("link", { name: "Log", exact: true }).click();
  await page.getByRole("button", { name: "Errors only" }).click();
  await numbers([-3, -2, -1, 0, 1, 2, 3].map((offset) => 1_500_000 + offset));
  await page.locator(".folded").click();
  await page.getByText("207 of 2,100,000 lines").waitFor();
  await page.getByRole("button", { name: "Errors only" }).click();
  await page.getByLabel("Search the log").fill("needle");
  await page.getByRole("button", { name: "Keep matches" }).click();
  await numbers([1_000_000, 2_050_000]);
  await page.getByLabel("Search the log").fill("too");
  await page.getByRole("button", { name: "Hide matches" }).click();
  await page.getByLabel("Context").fill("1");
  await page.keyboard.press("Enter");
  await numbers([999_999, 1_000_000, 1_000_001]);
  await page.getByRole("button", { name: "Wrap" }).click();
  assert.ok((await page.locator(".line", { hasText: "needle" }).boundingBox()).height > 60);
  await page.locator(".window").selectText();
  assert.match(await page.evaluate(() => getSelection().toString()), /^line 999999\na needle here( long)+ ?\nline 1000001/);
});

pageTest("a link to a range restores the view, and Spyglass's anchors work", async ({ page, storage, open }) => {
  const url = putBuild(storage, "logs/logs/unit/12", { result: "FAILURE", files: { "build-log.txt": LOG } });
  await open(`${url}#1:build-log.txt%3A2000001-2000003`);
  await seen(page, 2_000_001, ".marked");
  assert.equal(await page.locator(".marked").count(), 3);
  await page.locator("[data-line='2000005']").click();
  await page.locator("[data-line='2000008']").click({ modifiers: ["Shift"] });
  await page.reload();
  await seen(page, 2_000_008, ".marked");
  assert.equal(await page.locator(".marked").count(), 4);
});
