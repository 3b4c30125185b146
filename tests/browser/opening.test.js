import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { caseText, casePath, junit, putBuild } from "../support/builds.js";
import { issue } from "../support/github.js";
import { CORS } from "../support/serve.js";
import { pageTest } from "../support/suite.js";

const ONE = { tests: { "[It] Cart should roll": "a wheel is stuck\nIn [It] at: /go/src/github.com/acme/fleet/e2e/cart.go:7", Door: null } };

pageTest("a pasted URL gives the build's facts and cards from every JUnit file", async ({ page, storage, home, settled, verdict, expand }) => {
  const reports = Object.fromEntries([2, 3, 4, 5, 6, 7].map((file) => [`artifacts/a/junit_${file}.xml`, junit({ [`Till ${file}`]: "the till is silent" })]));
  putBuild(storage, "logs/pr-logs/pull/acme_fleet/7/unit/12", { ...ONE, pull: 7, hours: 1, files: reports });
  await page.clock.setFixedTime("2027-01-02T14:20:00Z");
  await home();
  await page.getByLabel("Build URL").fill("https://prow.example.com/view/gs/logs/pr-logs/pull/acme_fleet/7/unit/12/");
  await page.keyboard.press("Enter");
  await settled();
  assert.equal(await verdict(), "6 tests failed alike: the till is silent; 1 other test failed");
  assert.deepEqual(await page.locator(".build li").allTextContents(), ["unit", "3 h ago", "failed", "1 min 30 s", "PR #7", "0101010"]);
  const source = (await expand("Cart")).getByRole("link", { name: "e2e/cart.go:7" });
  assert.equal(await source.getAttribute("href"), `https://github.com/acme/fleet/blob/${"01".repeat(20)}/e2e/cart.go#L7`);
  assert.ok(storage.requests.every(({ url, method }) => method === "GET" && url.pathname.startsWith("/storage/v1/")));
});

pageTest("symlinks, renamed buckets and links without a bucket are followed", async ({ storage, open, verdict }) => {
  putBuild(storage, "kubernetes-ci-logs/logs/old/5", ONE);
  storage.objects.set("logs/pr-logs/directory/unit/12.txt", `${putBuild(storage, "logs/pr-logs/pull/7/unit/12", ONE)}\n`);
  for (const url of ["https://gubernator.k8s.io/build/kubernetes-jenkins/logs/old/5", "gs://logs/pr-logs/directory/unit/12", "https://prow.example.com/log?job=unit&id=12"]) {
    await open(url);
    assert.equal(await verdict(), "1 of 2 tests failed: a wheel is stuck", url);
  }
});

pageTest("a passing fault of the server is retried", async ({ storage, open, verdict, page }) => {
  const seen = new Set();
  storage.intercept = (url, response) => !seen.has(url.href) && seen.add(url.href) && response.writeHead(503, CORS).end();
  storage.emptyFirstPage = false;
  await open(putBuild(storage, "logs/logs/unit/12", ONE));
  assert.equal(await verdict(), "1 of 2 tests failed: a wheel is stuck");
  assert.equal(await page.locator(".warning").count(), 0);
});

pageTest("a file dropped anywhere is read", async ({ page, home, settled, verdict }) => {
  await home();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [casePath("ginkgo-v2.log")], dragOperationsMask: 1 };
  await page.getByLabel("Build URL").waitFor();
  for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, x: 20, y: 600, data });
  await settled();
  assert.match(await verdict(), /^2 of 5 tests failed, in 2 ways. The first: finding a cart.*; 1 test passed on retry$/);
  assert.equal(await page.locator("article > details > summary").count(), 3);
});

pageTest("a dropped folder and its archive open as a build", async ({ page, home, settled, verdict, file, folder, choose }) => {
  file("12/finished.json", '{"timestamp": 1, "passed": false}');
  file("12/artifacts/deep/junit.xml", junit(ONE.tests));
  file("12/artifacts/pod.log", "--- FAIL: TestInsideAPod (0.00s)\n");
  await home();
  await page.getByLabel("Build URL").waitFor();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [`${folder}/12`], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, x: 20, y: 600, data });
  await settled();
  assert.equal(await verdict(), "1 of 2 tests failed: a wheel is stuck");
  await choose(file("any name", execFileSync("tar", ["-cz", "-C", folder, "12"])));
  assert.equal(await verdict(), "1 of 2 tests failed: a wheel is stuck");
  await page.getByRole("link", { name: "Files" }).click();
  await page.getByText("artifacts/").click();
  await page.getByRole("link", { name: "pod.log" }).click();
  await page.locator(".line", { hasText: "TestInsideAPod" }).waitFor();
});

pageTest("pasted and typed text is read, with the issues that it names", async ({ page, home, settled, verdict, expand }) => {
  await home();
  await page.getByLabel("Build URL").focus();
  await page.evaluate((text) => navigator.clipboard.writeText(text), caseText("robot-report.log"));
  await page.keyboard.press("Control+V");
  await settled();
  const link = (await expand("Cart")).getByRole("link", { name: "#12", exact: true });
  assert.equal(await link.getAttribute("href"), "https://github.com/kubernetes/shop/issues/12");
  await page.getByLabel("Issues from").fill("acme/fleet");
  await page.keyboard.press("Enter");
  await page.locator(".issues a[href='https://github.com/acme/fleet/issues/12']").waitFor();

  await home();
  await page.getByText("Type or paste text").click();
  await page.getByLabel("Log text").fill("nothing went wrong here");
  await page.getByRole("button", { name: "Read this text" }).click();
  await settled();
  assert.equal(await verdict(), "No failure was recognised, and the input does not say how the run ended");
});

pageTest("a plain log is fetched where its host allows it, and an issue opens as cards", async ({ api, open, verdict }) => {
  api.intercept = (url, response) => url.pathname === "/job/shop/7/consoleText" && response.writeHead(200, CORS).end(caseText("go-test-parallel.log"));
  await open(`${api.url}/job/shop/7/console`);
  assert.equal(await verdict(), "1 of 3 tests failed: data race in hands.clap");
  api.answers["/repos/acme/fleet/issues/9"] = issue(9, "Flakes", { comments: 1, body: "```\n--- FAIL: TestA (0.00s)\n```" });
  api.answers["/repos/acme/fleet/issues/9/comments"] = [{ body: "--- FAIL: TestB (0.00s)" }];
  await open("https://github.com/acme/fleet/issues/9");
  assert.match(await verdict(), /^2 tests failed/);
});

pageTest("the example works offline, again and again, and says what it is", async ({ page, home, host, settled, verdict, choose }) => {
  await Promise.all([page.waitForEvent("worker"), home()]);
  await page.context().setOffline(true);
  host.close();
  await page.getByRole("button", { name: "Try an example" }).click();
  await settled();
  await page.getByRole("heading", { name: "3 tests fell with it" }).waitFor();
  await page.getByText("This is an example").waitFor();
  await choose(casePath("passed.log"));
  assert.equal(await verdict(), "The run passed: 1 test ran");
});

pageTest("recent builds are listed and can be cleared, and the bookmarklet opens the current page", async ({ page, storage, open, home, host }) => {
  await open(putBuild(storage, "logs/logs/unit/12", ONE));
  await home();
  await page.getByRole("link", { name: "unit · 1 of 2 tests failed" }).waitFor();
  await page.getByRole("button", { name: "Clear" }).click();
  await page.reload();
  const bookmarklet = await page.getByRole("link", { name: "Open in Prowlight" }).getAttribute("href");
  assert.equal(await page.getByText("Recent builds").count(), 0);

  storage.intercept = (url, response) => url.pathname.startsWith("/view/") && response.writeHead(200, { "content-type": "text/html" }).end("Prow");
  await page.goto(`${storage.url}/view/gs/logs/logs/unit/12`);
  await page.evaluate((address) => (location.href = address), bookmarklet);
  await page.waitForURL(`${host.page}?url=*`);
  await page.getByRole("heading", { name: "1 of 2 tests failed" }).waitFor();
});

pageTest("a site's own error patterns choose the likeliest lines", { site: { error_patterns: ["^QUOTA \\d+"] } }, async ({ page, choose, file }) => {
  await choose(file("log", "QUOTA 3 is used up\nerror: something else\nmake: *** [all] Error 1\n"));
  assert.deepEqual(await page.locator(".headline, .during").allTextContents(), ["QUOTA 3 is used up", "during: make all"]);
});

pageTest("a log's first failures are cards while the rest of it is still coming", async ({ page, host, settled }) => {
  const failure = (name) => `=== RUN   Test${name}\n    a_test.go:1: the ${name} is stuck\n--- FAIL: Test${name} (0.00s)\nFAIL\nFAIL\texample.com/${name}\t0.1s\n`;
  const filler = "nothing happens here\n".repeat(20_000);
  let isEnded = false;
  host.intercept = async (url, response) => {
    if (url.pathname !== "/slow.log") return false;
    response.writeHead(200).write(failure("Van"));
    while (!isEnded && !response.destroyed) await new Promise((resolve) => setTimeout(() => resolve(response.write(filler)), 30));
    return response.end(filler.repeat(12) + failure("Cart"));
  };
  await page.goto(`${host.page}?url=${host.url}/slow.log`);
  await page.locator("article", { hasText: "the Van is stuck" }).waitFor();
  assert.equal(await page.locator("main").getAttribute("aria-busy"), "true");
  assert.match(await page.locator("h1").textContent(), /^So far, with more to read: /);
  isEnded = true;
  await settled();
  assert.match(await page.locator("h1").textContent(), /^2 of 2 tests failed|^2 tests failed/);
  await page.evaluate(() => (location.hash = "#log=&lines=4000000000"));
  await page.locator(".line", { hasText: "the Cart is stuck" }).waitFor();
});

pageTest("during a download a retry counts, and Expand all holds for the cards to come", async ({ page, host, settled }) => {
  const failures = (names) => names.replace(/(\w+) ?/g, "--- FAIL: Test_$1 (0.00s)\n    a_test.go:1: the $1 is stuck\nFAIL\nFAIL\texample.com/$1\t0.1s\n");
  let isEnded = false;
  host.intercept = async (url, response) => {
    if (url.pathname !== "/slow.log") return false;
    response.writeHead(200).write(caseText("gotestsum-reruns.log") + failures("van cart till door lift gate ramp bell lamp desk rack belt tray sign seat"));
    while (!isEnded && !response.destroyed) await new Promise((resolve) => setTimeout(() => resolve(response.write("calm\n".repeat(5000))), 30));
    return response.end(failures("scale crate shelf"));
  };
  await page.goto(`${host.page}?url=${host.url}/slow.log`);
  await page.locator(".pill", { hasText: "passed on retry" }).first().waitFor({ state: "attached" });
  await page.getByRole("button", { name: "Group by problem" }).click();
  await page.getByRole("button", { name: "Expand all" }).click();
  isEnded = true;
  await settled();
  await page.locator("article > details[open]").nth(18).waitFor();
});
