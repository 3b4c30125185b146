import assert from "node:assert/strict";
import { casePath, caseText, junit, putBuild } from "../support/builds.js";
import { pageTest } from "../support/suite.js";

pageTest("cards can be filtered, expanded and listed flat", async ({ page, choose }) => {
  await choose(casePath("robot-report.log"));
  assert.equal(await page.locator("h2.reason").textContent(), "the bay is flooded with rain water");
  await page.keyboard.press("/");
  await page.getByRole("button", { name: "Expand all" }).click();
  await page.locator("article > details[open]").nth(1).waitFor();
  await page.getByRole("button", { name: "Collapse all" }).click();
  await page.locator("article > details[open]").first().waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Group by problem" }).click();
  await page.locator("h2.reason").waitFor({ state: "detached" });
  await page.getByLabel("Filter the failures").fill("flooded -cart");
  await page.getByText("1 of 2 failures match").waitFor();
  assert.match(await page.locator("article .name").textContent(), /Van/);
});

pageTest("a card's link survives reload and the back button", async ({ page, storage, open, expand, copied, copyChoice, settled, card }) => {
  await open(putBuild(storage, "logs/logs/unit/12", { result: "FAILURE", files: { "build-log.txt": caseText("ginkgo-v2.log") } }));
  const link = await copied(await copyChoice(await expand("Till"), "Copy link"));
  await page.goto("about:blank");
  await page.goto(link);
  await settled();
  await card("Till").getByRole("button", { name: "Show in log" }).click();
  assert.match(await page.locator(".line.marked").textContent(), /PANICKED/);
  await page.goBack();
  await card("Till").locator("> details[open]").waitFor();
  assert.equal(await page.locator("article > details[open]").count(), 1);
});

pageTest("fifty cards are all drawn; more come on demand, and a link finds any", async ({ page, storage, open, copied, copyChoice, expand, settled }) => {
  const tests = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`Till ${at} should beep`, "the till stayed silent again"]));
  await open(putBuild(storage, "logs/logs/unit/1", { tests: tests(50) }));
  assert.equal(await page.locator("article").count(), 50);
  await open(putBuild(storage, "logs/logs/unit/2", { tests: tests(70) }));
  await page.getByRole("button", { name: /Show more/ }).click();
  const link = await copied(await copyChoice(await expand("Till 69 "), "Copy link"));
  await page.goto("about:blank");
  await page.goto(link);
  await settled();
  await page.locator("details[open] .name", { hasText: "Till 69 " }).waitFor();
});

pageTest("an open card shows its steps, raw text and rerun command", async ({ choose, expand, copied, copyChoice }) => {
  await choose(casePath("ginkgo-v2.log"));
  const cart = await expand("Cart");
  assert.match(await cart.locator(".step.failed").textContent(), /Finding a cart2.0 s/);
  assert.equal(await cart.locator(".tree").count(), 0, "its dump only repeats the error");
  await cart.getByText("Raw message").click();
  assert.match(await cart.locator(".raw[open] pre").innerText(), /^\[FAILED\] Unexpected error/);
  assert.match(await copied(await copyChoice(cart, "Copy rerun command")), /^ginkgo -r --focus='.*Cart \+should/);
  assert.match(await copied(await copyChoice(cart, "Copy as Markdown")), /^#### failed: `\[sig-cart\] Cart should add an item`/);
});

pageTest("the example has a tree, a history, an issue and a comparison", async ({ page, host, expand }) => {
  await page.goto(`${host.page}?example`);
  const harvester = await expand("harvester");
  await harvester.locator(".leaf", { hasText: "UnavailableReplicas: 2" }).waitFor();
  await harvester.getByText("last green 2026-03-13 21:18 UTC, first red 2026-03-14 01:18 UTC").waitFor();
  assert.deepEqual(await (await expand("Baskets")).locator(".badges .pill").allTextContents(), ["has flaked before", "#214"]);
  await page.getByRole("link", { name: "Compare" }).click();
  await page.locator(".line", { hasText: "Insufficient memory" }).waitFor();
});

pageTest("the keyboard reaches cards, tabs and help", async ({ page, choose, file }) => {
  await choose(file("junit.xml", junit({ First: "the first one broke", Second: "something else entirely" })));
  for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
  await page.locator("article > details[open]").waitFor();
  assert.deepEqual(await page.locator("article > details").evaluateAll((all) => all.map((card) => card.open)), [false, true]);
  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Keys" }).waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.keyboard.press("3");
  await page.getByRole("link", { name: "junit.xml" }).waitFor();
});

pageTest("a merge log alone is a list of changes", async ({ page, choose, verdict }) => {
  await choose(casePath("merge-log.log"));
  assert.equal(await verdict(), "3 changes");
  assert.match(await page.locator(".changes li").first().innerText(), /#20 Oil the wheels fixes #12/);
});
