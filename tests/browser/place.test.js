// The viewer keeps the user's place and text.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { putBuild } from "../support/builds.js";
import { pageTest } from "../support/suite.js";

const numbered = (count, special = {}) => Array.from({ length: count }, (_, at) => special[at + 1] ?? `line ${at + 1} of the log`);
const row = (page, number) => page.locator(`.line:has([data-line='${number}'])`);
const marked = (page, number) => page.locator(`.line.marked [data-line='${number}']`).waitFor();
const PIXEL = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==", "base64");

async function view({ page, choose, file }, lines) {
  await choose(file("a.log", lines.join("\n")));
  await page.getByRole("link", { name: "Log", exact: true }).click();
  await row(page, 1).waitFor();
}

async function wheel(page, rows) {
  await page.hover(".lines");
  for (let left = Math.abs(rows); left > 0; left -= 30) {
    await page.mouse.wheel(0, 19 * Math.sign(rows) * Math.min(left, 30));
    await page.waitForTimeout(80);
  }
}

const byKeys = (page) => ({ click: () => page.keyboard.press("Control+c") });

pageTest("a selection survives scrolling, and all of it is copied", async (world) => {
  const { page, copied } = world;
  const lines = numbered(5000);
  await view(world, lines);
  const start = await row(page, 3).locator(".text").boundingBox();
  await page.mouse.click(start.x + 1, start.y + 9);
  await wheel(page, 185);
  await row(page, 200).click({ position: { x: 600, y: 9 }, modifiers: ["Shift"] });
  const wanted = lines.slice(2, 200).join("\n");
  assert.equal(await copied(byKeys(page)), wanted);
  await wheel(page, 300);
  await wheel(page, -400);
  assert.match(await page.evaluate(() => getSelection().toString()), /line 100 of/);
  assert.equal(await copied(byKeys(page)), wanted);
});

pageTest("a drag that ends outside the lines ends on the nearest one", async (world) => {
  const { page, copied } = world;
  const lines = numbered(5000);
  await view(world, lines);
  const frame = await page.locator(".lines").boundingBox();
  const drag = async (from, x, y, millis) => {
    await page.keyboard.type(`:${from}\n`);
    await marked(page, from);
    const start = await row(page, from).locator(".text").boundingBox();
    await page.mouse.click(start.x + 400, start.y + 9);
    await page.mouse.move(start.x + 1, start.y + 9);
    await page.waitForTimeout(600);
    await page.mouse.down();
    await page.mouse.move(x, y ?? start.y + 9 + 19 * 5, { steps: 8 });
    await page.waitForTimeout(millis);
    await page.mouse.up();
    return (await copied(byKeys(page))).trimEnd().split("\n");
  };
  assert.deepEqual(await drag(3010, frame.x + frame.width + 25, undefined, 0), lines.slice(3009, 3015));
  const below = await drag(1010, 600, frame.y + frame.height + 8, 1200);
  assert.ok(below.length > 30);
  assert.deepEqual(below, lines.slice(1009, 1009 + below.length));
});

pageTest("marked lines are copied by the keys and by the button, without those that are hidden", async (world) => {
  const { page, copied } = world;
  const lines = numbered(5000, { 7: "\x1b[31mred\x1b[0m", 9: `wide ${"x".repeat(40_000)} end` });
  await view(world, lines);
  await page.locator("[data-line='3']").click();
  await wheel(page, 185);
  await page.locator("[data-line='200']").click({ modifiers: ["Shift"] });
  const wanted = lines.with(6, "red").slice(2, 200);
  assert.equal(await copied(byKeys(page)), wanted.join("\n"));
  await page.evaluate(() => (location.hash = "log=&lines=3-200&hide=0+of"));
  await page.getByText("4,500 of 5,000 lines").waitFor();
  assert.equal(await copied(page.getByRole("button", { name: "Copy lines" })), wanted.filter((line) => !line.includes("0 of")).join("\n"));
  await page.locator(".lines").press("Control+a");
  assert.equal((await copied(byKeys(page))).split("\n").length, 4500);
});

pageTest("each step reaches the next match, however tall its line", { viewport: { width: 390, height: 700 } }, async (world) => {
  const { page } = world;
  const tall = (words) => `${"padding ".repeat(words)}&Pod{} ${"more ".repeat(400)}`;
  await view(world, numbered(300, { 10: tall(5), 11: tall(900), 12: tall(1500), 40: tall(0), 41: tall(1900), 200: "&Pod{" }));
  await page.keyboard.type("/&Pod{");
  await marked(page, 10);
  await page.keyboard.press("Escape");
  for (const line of [11, 12, 40, 41, 200, 10]) {
    await page.keyboard.press("n");
    await marked(page, line);
    await page.waitForTimeout(300);
  }
  await page.keyboard.type("nnnN");
  await page.getByText("3 of 6 lines").waitFor();
  await page.waitForTimeout(300);
  assert.equal(await page.locator(".count").textContent(), "3 of 6 lines");
  assert.ok((await page.locator(".lines").boundingBox()).height > 0.8 * 700, "the tools leave the screen to the lines");
});

pageTest("a match far into a line is shown, and the line expands into a tree", async (world) => {
  const { page, copied } = world;
  const wide = `state: ${JSON.stringify({ filler: "ab ".repeat(20_000), status: { phase: "Wedged", restarts: 7 } })}`;
  await view(world, numbered(50, { 20: wide }));
  await page.getByLabel("Search the log").fill("wedged");
  await page.waitForFunction(() => {
    const [mark, view] = [".line mark", ".lines"].map((one) => document.querySelector(one)?.getBoundingClientRect());
    return mark?.top >= view.top && mark.bottom <= view.bottom;
  });
  await page.getByRole("button", { name: /kB more/ }).waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  const dialog = page.getByRole("dialog", { name: "Line 20" });
  await dialog.locator(".tree > summary").first().click();
  await dialog.locator("summary", { hasText: "status:" }).click();
  await dialog.locator(".leaf", { hasText: 'phase: "Wedged"' }).waitFor();
  assert.equal(await copied(dialog.getByRole("button", { name: "Copy the line" })), wide);
});

pageTest("a search in a log too large for memory goes on from where the user is", async ({ page, choose, file }) => {
  const block = `${"the cart rolls on ".repeat(5)}\n`.repeat(100_000);
  await choose(file("huge.log", Buffer.concat(Array.from({ length: 22 }, () => Buffer.from(`${block}a needle\n`)))));
  await page.evaluate(() => (location.hash = "log=&lines=2050000"));
  await marked(page, 2_050_000);
  await page.keyboard.type("/needle");
  await marked(page, 21 * 100_001);
});

pageTest("hidden lines stay hidden, and the place is kept, across tabs and a reload", async ({ page, storage, open }) => {
  const log = numbered(900, { 4: "noise", 500: "noise", 700: "error: the axle broke" }).join("\n");
  await open(putBuild(storage, "logs/logs/unit/12", { result: "FAILURE", files: { "build-log.txt": log } }), "#log=");
  await page.getByLabel("Search the log").fill("noise");
  await marked(page, 4);
  await page.getByRole("button", { name: "Hide matches" }).click();
  await page.getByText("898 of 900 lines").waitFor();
  assert.ok(await page.locator(".lines:focus").count());
  await wheel(page, 300);
  await page.keyboard.press("3");
  await page.getByLabel("Filter the files by name").waitFor();
  await page.keyboard.press("2");
  await row(page, 315).waitFor();
  assert.ok(await page.getByText("898 of 900 lines").count());
  await page.reload();
  await row(page, 5).waitFor();
  assert.ok(await page.getByText("898 of 900 lines").count());

  for (let turn = 0; turn < 2; turn++) {
    await page.keyboard.type(":600\n");
    await marked(page, 600);
    await page.keyboard.press("g");
    await row(page, 1).waitFor();
  }
  await page.keyboard.type("/first");
  await page.keyboard.press("Escape");
  await page.keyboard.type("/axle");
  assert.equal(await page.locator("#search").inputValue(), "axle");
  await page.getByRole("button", { name: "Errors only" }).click();
  await page.getByText("7 of 900 lines").waitFor();
  await page.getByLabel("Context").fill("0");
  await page.getByText("1 of 900 lines").waitFor();
  await page.getByRole("button", { name: "Unfold 699 lines" }).press("Enter");
  await page.getByText("201 of 900 lines").waitFor();
  await page.getByLabel("Search the log").fill("noise");
  await marked(page, 500);
  assert.ok(await page.getByText("201 of 900 lines").count(), "a new search leaves unfolded lines shown");
  await page.getByLabel("Context").fill("1");
  await page.getByText("3 of 900 lines").waitFor();
});

pageTest("patterns count what grep counts", async (world) => {
  const { page, folder } = world;
  await view(world, ["ABCDEFGHIJKLMN", "", "abcdefghijklmn", "10%\r\r20%", "\rdone", "", "end"]);
  await page.getByRole("button", { name: "Regex" }).click();
  for (const pattern of ["[[:upper:]]{12}", "^$", "[[:lower:]]{12}", "^done"]) {
    const count = execFileSync("sh", ["-c", 'grep -cE "$0" a.log || true', pattern], { cwd: folder }).toString().trim();
    await page.getByLabel("Search the log").fill(pattern);
    await page.waitForURL((url) => new URLSearchParams(url.hash).get("q") === pattern);
    await page.locator(".lines[aria-busy=false]").waitFor();
    assert.match(await page.locator(".count").textContent(), new RegExp(`(^| )${count} lines?$`), pattern);
  }
});

pageTest("archives, pictures and binary files open, and any file can be downloaded", async ({ page, storage, open, file, folder }) => {
  file("gather/nodes/a.log", "the node is asleep\n");
  file("gather/nodes/b.log", "the node is awake\n");
  const archive = execFileSync("tar", ["czf", "-", "gather"], { cwd: folder });
  const core = Buffer.from([1, 2, 3, 0, 5, 0, 7, 1]);
  const files = { "artifacts/must-gather.tar": archive, "artifacts/ui/shot.png": PIXEL, "artifacts/ui/core": core, "artifacts/node.log.gz": gzipSync("up\n") };
  const url = putBuild(storage, "logs/logs/unit/12", { tests: { one: "it broke" }, files });
  const downloaded = async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download" }).click()]);
    return [download.suggestedFilename(), readFileSync(await download.path())];
  };
  await open(`${url}/artifacts/node.log.gz`);
  await page.locator(".line", { hasText: "up" }).waitFor();
  assert.deepEqual(await downloaded(), ["node.log", Buffer.from("up\n")]);
  await page.getByRole("link", { name: "Build log" }).click();
  await page.locator(".line", { hasText: "running the tests" }).waitFor();

  await page.getByRole("link", { name: "Files" }).click();
  await page.getByText("artifacts/").click();
  await page.getByText("ui/").click();
  await page.getByRole("link", { name: "shot.png" }).click();
  await page.waitForFunction(() => document.querySelector(".file img")?.naturalWidth === 1);
  await page.goBack();
  await page.getByRole("link", { name: "core" }).click();
  await page.getByText("This is a binary file").waitFor();
  assert.deepEqual(await downloaded(), ["core", core]);
  await page.goBack();
  await page.getByLabel("Filter the files by name").fill("MUST tar");
  await page.getByRole("link", { name: "artifacts/must-gather.tar" }).click();
  await page.getByRole("link", { name: "b.log" }).click();
  await page.getByText("the node is awake").waitFor();
  await page.reload();
  await page.getByText("the node is awake").waitFor();
});

pageTest("one box searches the whole build, and names what it could not read", async ({ page, storage, open }) => {
  const files = {
    "artifacts/a/kubelet.log": numbered(900, { 700: "pod <b>van-4817</b> was evicted" }).join("\n"),
    "artifacts/b/events.json": { gzip: gzipSync('{"name": "van-4817"}\n') },
    "artifacts/quiet.log": "nothing\n",
    "artifacts/slow.log": "van-4817 ".repeat(99),
  };
  await open(putBuild(storage, "logs/logs/unit/12", { tests: { one: "it broke" }, files }));
  await page.locator(".lookups:not(:has(.busy))").waitFor();
  await page.keyboard.type("sVAN-48|nothing");
  await page.getByText(/^0 lines in 0 of/).waitFor();
  await page.getByLabel("Search this build").fill("van-4817");
  await page.getByText(/^4 lines in 4 of \d+ files/).waitFor();
  assert.equal(await page.locator(".hits li", { hasText: "700" }).locator("code").textContent(), "pod <b>van-4817</b> was evicted");
  await page.getByRole("link", { name: "700" }).click();
  await marked(page, 700);
  await page.goBack();
  await page.getByText(/^4 lines in 4 of/).waitFor();

  storage.faults.set("logs/logs/unit/12/artifacts/slow.log", "ends early");
  await page.reload();
  await page.getByText("1 file could not be read in full").waitFor();
  assert.equal(await page.getByLabel("Search this build").inputValue(), "van-4817");
});

pageTest("the search of a build looks within its archives, and a hit there opens", async ({ page, storage, open, file, folder }) => {
  const pack = (name) => execFileSync("tar", ["czf", "-", name], { cwd: folder });
  file("inner/pod.log", "calm\nthe truck-9 was towed\n");
  file("gather/nodes.tgz", pack("inner"));
  file("gather/events.log", "truck-9 left\n");
  const files = { "artifacts/must-gather.tar": pack("gather"), "artifacts/cut.tgz": pack("inner").subarray(0, 40) };
  await open(putBuild(storage, "logs/logs/unit/12", { tests: { one: "it broke" }, files }));
  await page.getByLabel("Search this build").fill("truck-9");
  await page.getByText(/^2 lines in 2 of \d+ files/).waitFor();
  await page.getByText("1 file could not be read in full").waitFor();
  await page.getByRole("link", { name: "artifacts/must-gather.tar/gather/nodes.tgz/inner/pod.log" }).click();
  await marked(page, 2);
  await page.locator(".line", { hasText: "was towed" }).waitFor();
});
