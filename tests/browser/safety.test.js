import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { marked } from "marked";
import { putJob } from "../support/builds.js";
import { issue } from "../support/github.js";
import { FILE_NAME, harmIn, ISSUES, REPORT } from "../support/hostile.js";
import { pageTest } from "../support/suite.js";

const harm = (page) => page.evaluate(`(${harmIn})(document)`);
const SHOWN = /<img src=x onerror="window.harm=1"> &lt;b&gt;/;

pageTest("hostile text stays text in the page", async ({ page, choose, file }) => {
  await choose(file(FILE_NAME, REPORT), file("issues.json", ISSUES));
  await page.getByText("#8").first().waitFor({ state: "attached" });
  assert.match(await page.locator(".name").textContent(), SHOWN);
  await page.getByRole("button", { name: "Report this sighting" }).click();
  await page.getByRole("dialog").waitFor();
  assert.deepEqual(await harm(page), []);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Show in log" }).click();
  await page.locator(".line").first().waitFor();
  assert.deepEqual(await harm(page), []);
});

pageTest("the policy lets no inline script run", { expectErrors: true }, async ({ page, home }) => {
  await home();
  await page.evaluate(() => document.body.append(Object.assign(document.createElement("script"), { textContent: "window.harm = 1" })));
  assert.equal(await page.evaluate(() => window.harm), undefined);
});

pageTest("hostile text stays text in the HTML report, also inside Spyglass's lens", { javaScriptEnabled: true }, async ({ page, run, file }) => {
  const { stdout } = await run(["--offline", "--format", "html", "--issues", file("issues.json", ISSUES), file(FILE_NAME, REPORT)]);
  assert.doesNotMatch(stdout, /<script|<link/);
  await page.setContent(stdout);
  assert.match(await page.locator(".name").innerText(), SHOWN);
  assert.deepEqual(await harm(page), []);
  // The lens escapes quotes and nothing else.
  await page.setContent(`<iframe srcdoc="${stdout.replaceAll('"', "&quot;")}"></iframe>`);
  assert.match(await page.frames()[1].locator(".name").innerText(), SHOWN);
  assert.deepEqual(await harm(page.frames()[1]), []);
});

pageTest("hostile text stays code in Markdown", async ({ page, run, file }) => {
  const { stdout } = await run(["--offline", "--format", "markdown", "--issues", file("issues.json", ISSUES), file(FILE_NAME, REPORT)]);
  await page.setContent(`<main>${marked.parse(stdout)}</main>`);
  assert.deepEqual(await harm(page), []);
  assert.match(await page.locator("h4").textContent(), SHOWN);
  await page.locator("code").evaluateAll((all) => all.forEach((code) => code.remove()));
  assert.doesNotMatch(await page.locator("main").textContent(), /@someone|harm/);
});

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

for (const [colorScheme, viewport] of [["light", { width: 1280, height: 800 }], ["dark", { width: 1280, height: 800 }], ["light", { width: 375, height: 700 }]]) {
  pageTest(`every screen is accessible and fits: ${colorScheme}, ${viewport.width} px`, { colorScheme, viewport }, async ({ page, storage, api, home, open, settled }) => {
    const check = async (screen) => {
      await page.evaluate(AXE);
      const { violations } = await page.evaluate(() => window.axe.run());
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), [], screen);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${screen} is too wide`);
    };
    const expandAll = async () => {
      await page.keyboard.press("x");
      await page.locator("article > details:not([open])").first().waitFor({ state: "detached" });
    };
    api.issues = [issue(1, "Cart should roll over a high kerb"), issue(2, "Cart should roll over a high kerb", { state: "closed" })];
    await home();
    await page.getByLabel("Build URL").waitFor();
    await check("start");
    await page.getByRole("button", { name: "Try an example" }).click();
    await settled();
    await expandAll();
    await check("example");
    await open(putJob(storage).at(-1));
    await page.locator(".pill", { hasText: "regressed" }).waitFor();
    await expandAll();
    await check("cards");
    await page.getByRole("button", { name: "File an issue" }).first().click();
    await page.getByRole("dialog").waitFor();
    await check("draft");
    await page.keyboard.press("Escape");
    for (const [tab, content] of [["Log", ".line"], ["Files", ".files"], ["Compare", ".origin"]]) {
      await page.getByRole("link", { name: tab, exact: true }).click();
      await page.locator(content).first().waitFor();
      await check(tab);
    }
    await page.getByRole("link", { name: "Files" }).click();
    await page.getByLabel("Search this build").fill("van-4817");
    await page.locator(".sweep[aria-busy=false] .hits").first().waitFor();
    await check("search");
    for (const url of ["gs://logs/logs/shop", "gs://logs/logs/gone/1"]) {
      await open(url);
      await page.keyboard.press("x");
      await check(url);
    }
  });
}
