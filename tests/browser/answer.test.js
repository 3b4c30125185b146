// The page leads with the answer, and nothing that the user does loses it.

import assert from "node:assert/strict";
import { commit, junit, putBuild, putJob } from "../support/builds.js";
import { pageTest } from "../support/suite.js";

const goLog = (broken) => ["Fold", "Roll"].map((name) => `=== RUN   Test${name}\n${name === "Roll" && broken ? `    cart_test.go:9: ${broken}\n--- FAIL` : "--- PASS"}: Test${name} (0.00s)\n`).join("") + (broken ? "FAIL\nFAIL\tshop/cart\t0.1s\n" : "PASS\nok  \tshop/cart\t0.1s\n");
const WORDS = "axle brake chain door engine frame gear horn idler jack key lamp mirror nut oil pedal quill rim seat tyre".split(" ");
const many = Object.fromEntries(WORDS.flatMap((word, at) => [[`Cart should have its ${word}`, at < 6 ? "the depot is flooded with rain water" : `the ${word} is bent`]]));

/** A real drop of a file, by the browser's own input. */
async function drop(page, path) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 400, y: 400, data: { items: [], files: [path], dragOperationsMask: 1 } });
  }
}

pageTest("the example fits its answer on the first screen, and each of its buttons works", { viewport: { width: 1280, height: 800 } }, async ({ page, host, expand, copied, copyChoice }) => {
  const requests = [];
  await page.goto(`${host.page}?example`);
  page.context().on("request", (request) => request.url().startsWith("blob:") || request.url().startsWith(host.url) || requests.push(request.url()));
  await page.getByRole("heading", { name: "kube-apiserver stopped at 09:25:21, and 3 tests fell with it; 1 older regression, 1 known flake" }).waitFor();
  assert.deepEqual(await page.locator(".size:visible").allTextContents(), ["3 tests", "1 test", "1 test"]);
  assert.equal(await page.locator("article").count(), 5);
  assert.equal(await page.locator("#filter").count(), 0);
  const { y, height } = await page.locator(".groups").boundingBox();
  assert.ok(y + height < 800);

  const card = await expand("harvester");
  assert.equal(await card.locator(".reason").textContent(), "0/2 nodes are available: 2 Insufficient memory.");
  assert.match(await card.locator(".snippet .own").textContent(), /ExpectNoError/);
  await card.getByRole("button", { name: "List the changes" }).click();
  await card.getByText("Give the harvester more memory").waitFor();
  assert.match(await copied(await copyChoice(card, "Copy rerun command")), /ginkgo/);
  assert.equal(await page.locator(".choices:visible").count(), 0);
  await card.getByRole("button", { name: "File an issue" }).click();
  await page.getByRole("link", { name: "Open the form on GitHub" }).click();
  await page.getByText("The example's repository is made up").waitFor();
  await (await expand("resize")).getByRole("link", { name: "Open #214" }).click();
  assert.equal(page.context().pages().length, 1);
  assert.deepEqual(requests, []);
});

pageTest("the source is shown for a public build, and for a dropped one only when asked", async ({ page, storage, api, open, expand, choose, file }) => {
  api.answers["/repos/acme/fleet/contents/e2e/van.go"] = Array.from({ length: 80 }, (_, at) => `\tstep(${at + 1}) // <b>`).join("\n");
  const asked = () => api.requests.filter((request) => request.method !== "OPTIONS" && request.url.pathname.includes("/contents/")).map(({ url }) => url.searchParams.get("ref"));
  await open(putJob(storage).at(-1));
  assert.equal(await (await expand("Van")).locator(".snippet .own").textContent(), "step(60) // <b>");
  assert.deepEqual(asked(), [commit(6)]);
  assert.equal(await page.locator("article", { hasText: "Cart" }).locator(".badges .pill").textContent(), "has flaked before");

  const record = JSON.stringify({ spec: { job: "shop", refs: { org: "acme", repo: "fleet", base_sha: commit(9) } }, status: { state: "failure" } });
  await choose(file("junit.xml", junit({ one: "it broke\nIn [It] at: /go/src/github.com/acme/fleet/e2e/van.go:7" })), file("prowjob.json", record));
  const button = page.getByRole("button", { name: "Show the source" });
  await button.waitFor();
  await page.locator(".lookups:not(:has(.busy))").waitFor();
  assert.equal(asked().length, 1);
  const kept = api.answers;
  api.answers = {};
  await button.click();
  await page.locator(".refusal").waitFor();
  api.answers = kept;
  await button.click();
  assert.equal(await page.locator(".snippet .own").textContent(), "step(7) // <b>");
  assert.equal(await page.locator(".refusal").count(), 0);
});

pageTest("a stray paste destroys nothing, Back returns to the earlier file, and a reload explains itself", async ({ page, choose, file, verdict }) => {
  const heading = (text) => page.getByRole("heading", { level: 1, name: text }).waitFor();
  await choose(file("a.log", goLog("the wheel is stuck")));
  await page.evaluate((text) => navigator.clipboard.writeText(text), goLog("the brake is on"));
  await page.getByRole("button", { name: "Settings" }).click();
  await page.keyboard.press("Control+v");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".offer").count(), 0);
  await page.locator("h1").click();
  await page.keyboard.press("Control+v");
  await page.locator(".offer").waitFor();
  assert.match(await verdict(), /the wheel is stuck/);
  await page.getByRole("button", { name: "Open it" }).click();
  await heading("the brake is on");
  await drop(page, file("c.log", goLog("the seat is wet")));
  await heading("the seat is wet");
  await page.goBack();
  await heading("the brake is on");
  await page.goBack();
  await heading("the wheel is stuck");
  await page.reload();
  await page.getByText("drop or paste it again").waitFor();
});

pageTest("a green log is the run to compare with, dropped on Compare or with the red one", async ({ page, choose, file, verdict, report }) => {
  const [red, green] = [file("red.log", goLog("the wheel is stuck")), file("green.log", goLog())];
  const alone = "1 of 2 tests failed: the wheel is stuck";
  await choose(red);
  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByText("No passing build").waitFor();
  await drop(page, green);
  await page.locator(".line", { hasText: "the wheel is stuck" }).waitFor();
  assert.equal(await verdict(), alone);

  await choose(green, red);
  await page.getByText("green.log passed the tests that failed").waitFor();
  assert.equal(await verdict(), alone);
  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByText("Lines that green.log lacks").waitFor();

  for (const args of [[red, "--compare", green], ["--compare", green, red], [red, `--compare=${green}`], [red, green, "--compare"]]) {
    const { verdict, new_lines } = await report(["--offline", ...args]);
    assert.equal(verdict, alone);
    assert.ok(new_lines.some((line) => line.text.includes("the wheel is stuck")), args.join(" "));
  }
});

pageTest("a filter counts in the rows, the Markdown and the address, and the list keeps its place", async ({ page, storage, open, expand, copied }) => {
  const url = putBuild(storage, "logs/logs/unit/12", { tests: many });
  await open(url);
  await page.getByLabel("Filter the failures").fill("flooded -axle -brake");
  await page.getByText("4 of 6 tests", { exact: true }).waitFor();
  const markdown = await copied(page.getByRole("button", { name: "Copy the report as Markdown" }));
  assert.equal(markdown.match(/^#### /gm).length, 4);
  assert.match(markdown, /4 of 20 failures match the filter/);
  await page.reload();
  await page.getByText("4 of 6 tests", { exact: true }).waitFor();
  await page.getByLabel("Filter the failures").fill("");

  const card = await expand("its seat");
  const words = await card.locator(".reason").boundingBox();
  await page.mouse.move(words.x + 2, words.y + 9);
  await page.mouse.down();
  await page.mouse.move(words.x + 90, words.y + 9, { steps: 4 });
  await page.mouse.up();
  assert.match(await page.evaluate(() => getSelection().toString()), /seat/);
  assert.equal(await card.locator("> details[open]").count(), 1);
  await expand("its horn");
  const button = card.getByRole("button", { name: "Show in log" });
  await button.scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  assert.ok(top > 300);
  await button.click();
  await page.locator(".line.marked").waitFor();
  await page.goBack();
  await page.waitForFunction((top) => Math.abs(scrollY - top) < 5, top);
});

pageTest("a build is among the recent ones once, however its link was spelled", async ({ page, storage, open, home }) => {
  const url = putBuild(storage, "logs/logs/unit/12", { tests: { one: "it broke" } });
  for (const link of [url, `${url}/`, `${url}/build-log.txt`, "https://prow.example.com/view/gs/logs/logs/unit/12"]) await open(link);
  await home();
  assert.equal(await page.locator(".recent li").count(), 1);
});
