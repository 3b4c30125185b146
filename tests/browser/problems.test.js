import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { caseText, casePath, junit, putBuild } from "../support/builds.js";
import { issue } from "../support/github.js";
import { CORS, ROOT } from "../support/serve.js";
import { pageTest } from "../support/suite.js";

const BUILD = "logs/logs/unit/12";
const ONE = { tests: { Cart: "a wheel is stuck" } };
const problem = (page) => page.getByRole("alert").textContent();

pageTest("an expired build and a private bucket are told apart", async ({ page, storage, open }) => {
  await open(`gs://${BUILD}`);
  assert.match(await problem(page), /expired.*open a newer build/);
  storage.closed.add("logs");
  await open(putBuild(storage, BUILD, ONE));
  assert.match(await problem(page), /is private.*your own credentials/);
});

pageTest("a bucket that cannot be listed is read by the usual names", async ({ page, storage, open, verdict }) => {
  storage.unlisted.add("logs");
  await open(putBuild(storage, BUILD, { result: "FAILURE", files: { "artifacts/junit_01.xml": junit(ONE.tests) } }));
  assert.equal(await verdict(), "At least 1 test failed: a wheel is stuck; the list of its files could not be read");
  await page.getByText("cannot be listed").waitFor();
});

pageTest("a running build and a passing one say so", async ({ page, storage, open, verdict }) => {
  await open(putBuild(storage, BUILD, { files: { "started.json": JSON.stringify({ timestamp: Date.now() / 1000 }), "finished.json": undefined, "build-log.txt": undefined } }));
  assert.equal(await verdict(), "The build is still running");
  await page.getByText("Open it again then").waitFor();
  await open(putBuild(storage, BUILD, { tests: { Cart: null } }));
  assert.equal(await verdict(), "The build passed: 1 test ran");
});

pageTest("a host that forbids cross-origin reads gets the way around it", async ({ page, storage, open }) => {
  storage.objects.set("plain/log.txt", "--- FAIL: TestA (0.00s)");
  await open(`${storage.url}/plain/log.txt`);
  assert.match(await problem(page), /CORS.*prowlight serve/);
});

pageTest("a rate-limited file is named, the rest is shown, and it can be tried again", async ({ page, storage, open, verdict }) => {
  storage.intercept = (url, response) => url.pathname.endsWith("build-log.txt") && response.writeHead(429, CORS).end();
  await open(putBuild(storage, BUILD, ONE));
  assert.equal(await verdict(), "At least 1 test failed: a wheel is stuck; build-log.txt could not be read");
  await page.getByText(/build-log.txt: the server's rate limit.*Try again/).waitFor();
  assert.match(await page.locator("article .facts").innerText(), /Not read\s+build-log.txt/);
  storage.intercept = undefined;
  await page.getByRole("button", { name: "Try again" }).click();
  await page.getByRole("heading", { name: "1 test failed: a wheel is stuck", exact: true }).waitFor();
});

pageTest("a binary file is named", async ({ page, choose, file }) => {
  await choose(file("core", Buffer.from(Array.from({ length: 4096 }, (_, at) => at % 256))));
  assert.match(await problem(page), /^core is a binary file.*Open a text log/);
});

pageTest("a crashed worker leaves the cards, and the next input works", { expectErrors: true }, async ({ page, storage, open, choose, verdict }) => {
  await open(putBuild(storage, BUILD, ONE));
  await page.workers()[0].evaluate(() => void Promise.reject(new RangeError("out of memory")));
  assert.match(await problem(page), /worker crashed.*out of memory.*Open the input again/);
  assert.equal(await page.locator("article").count(), 1);
  await choose(casePath("passed.log"));
  assert.equal(await verdict(), "The run passed: 1 test ran");
});

pageTest("a download that breaks off keeps what came", async ({ page, storage, open, verdict }) => {
  storage.intercept = (url, response) => {
    if (!url.pathname.endsWith("build-log.txt")) return false;
    response.writeHead(200, { ...CORS, "content-length": 1e6 }).write(caseText("go-test-parallel.log"));
    return setTimeout(() => response.destroy(), 200);
  };
  await open(putBuild(storage, BUILD, { result: "FAILURE" }));
  assert.equal(await verdict(), "At least 1 test failed: data race in hands.clap; build-log.txt could not be read in full");
  await page.getByText(/the download broke off/).waitFor();
});

const stallLog = (url, response) => url.pathname.endsWith("build-log.txt") && (response.writeHead(200, CORS).write("starting\n"), true);

pageTest("cards show while a slow file loads, and cancelling keeps them", async ({ page, storage, host, settled }) => {
  storage.intercept = stallLog;
  await page.goto(`${host.page}?url=${putBuild(storage, BUILD, ONE)}`);
  await page.locator("main[aria-busy=true] article").waitFor();
  await page.getByRole("button", { name: "Cancel" }).click();
  await settled();
  assert.match(await problem(page), /^Cancelled/);
  assert.equal(await page.locator("article").count(), 1);
});

pageTest("a new input replaces one that is loading", async ({ page, storage, host, choose, verdict }) => {
  storage.intercept = stallLog;
  await page.goto(`${host.page}?url=${putBuild(storage, BUILD, ONE)}`);
  await page.locator("main[aria-busy=true] article").waitFor();
  await choose(casePath("passed.log"));
  assert.equal(await verdict(), "The run passed: 1 test ran");
  assert.equal(await page.locator("article").count(), 0);
});

pageTest("disabled storage leaves a right page", async ({ page, storage, api, host, open, verdict, home }) => {
  const refusal = `Object.defineProperty(self, "caches", { get() { self.wasRefused = true; throw new DOMException("refused", "SecurityError"); } });`;
  host.overrides["worker.js"] = refusal + readFileSync(join(ROOT, "dist/worker.js"), "utf8");
  api.issues = [issue(7, "Cart", { body: "a wheel is stuck in the gutter grating" })];
  await page.addInitScript(() => {
    const refuse = () => {
      throw new DOMException("refused", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage", "caches"]) Object.defineProperty(window, name, { get: refuse });
  });
  await open(putBuild(storage, BUILD, { tests: { Cart: "a wheel is stuck in the gutter grating" } }));
  assert.match(await verdict(), /^1 test failed: a wheel is stuck/);
  await page.getByRole("link", { name: "#7 Cart" }).waitFor();
  assert.ok(await page.workers()[0].evaluate(() => self.wasRefused));
  await home();
  await page.getByLabel("Build URL").waitFor();
});

pageTest("full storage leaves a right page", async ({ page, storage, open, verdict, host }) => {
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: host.url, quotaSize: 1 });
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await open(putBuild(storage, BUILD, { ...ONE, files: { "build-log.txt": "a line of a long log\n".repeat(500_000) } }));
  assert.match(await verdict(), /^1 test failed: a wheel is stuck/);
  await page.getByText("None found in acme/fleet").waitFor();
  assert.equal(await page.locator(".warning").count(), 0);
});

pageTest("a broken site.json is reported, and the built-in one is used", async ({ page, host, choose, verdict }) => {
  host.overrides["site.json"] = '{"host": {}}';
  await choose(casePath("passed.log"));
  assert.equal(await verdict(), "The run passed: 1 test ran");
  await page.getByText(/site.json is missing or not valid.*unknown field `host`/).waitFor();
});

pageTest("fifty builds in a row leave no workers, nodes or memory behind", async ({ page, storage, home, settled }) => {
  const session = await page.context().newCDPSession(page);
  const openBuilds = async (count) => {
    for (let build = 0; build < count; build++) {
      await page.getByLabel("Build URL").fill(putBuild(storage, `logs/logs/job-${build}/1`, { result: "FAILURE", files: { "build-log.txt": caseText("ginkgo-v2.log") } }));
      await page.keyboard.press("Enter");
      await page.locator(".job", { hasText: `job-${build}` }).waitFor();
      await settled();
    }
    await page.waitForTimeout(500);
    await session.send("HeapProfiler.collectGarbage");
    const wasm = await page.evaluate(async () => (await (await import(new URL(document.getElementById("boot").dataset.script, document.baseURI))).default()).memory.buffer.byteLength);
    return { ...(await session.send("Memory.getDOMCounters")), wasm };
  };
  await home();
  const [before, after] = [await openBuilds(5), await openBuilds(50)];
  assert.ok(page.workers().length <= 2);
  assert.ok(after.nodes <= before.nodes * 1.2 && after.jsEventListeners <= before.jsEventListeners + 10 && after.wasm <= before.wasm + 2 ** 17, JSON.stringify([before, after]));
});

pageTest("a folder that is slow to list does not replace the input after it", async ({ page, home, choose, verdict }) => {
  await home();
  await page.getByLabel("Build URL").waitFor();
  await page.evaluate(() => {
    const folder = { isDirectory: true, createReader: () => ({ readEntries: (listed) => (window.endListing = () => listed([])) }) };
    const dataTransfer = { types: ["Files"], items: [{ webkitGetAsEntry: () => folder }] };
    document.dispatchEvent(Object.defineProperty(new DragEvent("drop", { cancelable: true }), "dataTransfer", { value: dataTransfer }));
  });
  await page.getByRole("button", { name: "Cancel" }).waitFor();
  await page.getByLabel("Build URL").waitFor();
  await choose(casePath("passed.log"));
  await page.evaluate(() => (window.endListing(), new Promise((resolve) => setTimeout(resolve, 300))));
  assert.equal(await verdict(), "The run passed: 1 test ran");
});

pageTest("a link with a credential is not kept among the recent builds", async ({ page, storage, open }) => {
  const url = putBuild(storage, BUILD, ONE);
  await open(`${url}?token=Zx9q8Lm4`);
  await open(url);
  assert.deepEqual(await page.evaluate(() => localStorage["prowlight.recent.1"].match(/^\S+/gm)), [url]);
});

for (const fault of ["hangs", "ends early"]) {
  pageTest(`a file that ${fault} is named, holds nothing back, and can be tried again`, async ({ page, storage, open, verdict }) => {
    const files = { "build-log.txt": caseText("go-test.log"), "artifacts/junit.xml": junit({ "Van should park": "the bay is full" }) };
    const url = putBuild(storage, "logs/logs/unit/12", { result: "FAILURE", files });
    storage.faults.set("logs/logs/unit/12/artifacts/junit.xml", fault);
    await open(url);
    assert.match(await verdict(), /^At least 2 tests failed.*junit.xml could not be read/);
    storage.faults.clear();
    await page.getByRole("button", { name: "Try again" }).first().click();
    await page.getByText("the bay is full").first().waitFor();
    assert.doesNotMatch(await verdict(), /could not be read/);
  });
}
