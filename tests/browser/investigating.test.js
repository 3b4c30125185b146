import assert from "node:assert/strict";
import { buildId, CAUSE, commit, putBuild, putJob } from "../support/builds.js";
import { json } from "../support/serve.js";
import { pageTest } from "../support/suite.js";

const marks = (card) => card.locator(".mark").evaluateAll((all) => all.map((mark) => mark.classList[1]).join(" "));

pageTest("history tells a regression from a flake, and lists the changes between", async ({ page, storage, api, open, expand }) => {
  const commits = ["Merge pull request #5 from a/b\n\nPaint the shed", "A commit of that branch", "Merge pull request #6 from a/c\n\nMove the crates"];
  api.answers[`/repos/acme/fleet/compare/${commit(2)}...${commit(4)}`] = { commits: commits.map((message) => ({ commit: { message } })) };
  await open(putJob(storage).at(-1));
  const [van, cart] = [await expand("Van"), await expand("Cart")];
  await van.getByText("failing for 3 builds in a row; passed in 3 before; 1 more not counted").waitFor();
  assert.equal(await marks(van), "passed passed passed not-run failed failed");
  assert.equal(await marks(cart), "failed passed passed not-run passed outage");
  assert.deepEqual([await van.locator("strong").textContent(), await cart.locator("strong").textContent()], ["regressed", "flaky"]);
  const onset = van.locator("dd", { hasText: "last green" }).getByRole("link", { name: /build/ });
  assert.deepEqual(await onset.evaluateAll((links) => links.map((link) => link.href.split("/").at(-1))), [buildId(2), buildId(4)]);
  await van.getByRole("button", { name: "List the changes" }).click();
  await van.locator(".changes").waitFor();
  assert.deepEqual((await van.locator(".changes li").allInnerTexts()).map((text) => text.trim()), ["#6 Move the crates mentions crates", "#5 Paint the shed"]);

  storage.requests.length = 0;
  await page.reload();
  await page.locator(".pill", { hasText: "regressed" }).waitFor();
  assert.ok(storage.requests.every(({ url }) => !url.href.includes(buildId(2))), "earlier builds are cached");
});

pageTest("history takes few listings of a job with 50,000 builds, and cards do not wait for it", async ({ page, storage, open }) => {
  Object.assign(storage, { pageSize: 1000, emptyFirstPage: false });
  for (let hours = 0; hours < 50_000; hours++) storage.objects.set(`logs/logs/big/${buildId(hours)}/finished.json`, '{"result": "SUCCESS"}');
  const isJobListing = (url) => url.searchParams.get("prefix") === "logs/big/";
  const { promise: held, resolve: release } = Promise.withResolvers();
  storage.intercept = (url) => isJobListing(url) && held;
  await open(putBuild(storage, `logs/logs/big/${buildId(40_000)}`, { tests: { Cart: "stuck" } }));
  release(false);
  await page.locator(".build .mark").nth(11).waitFor();
  assert.ok(storage.requests.filter(({ url }) => isJobListing(url)).length <= 2);
});

pageTest("the cause is a clue, is followed, and is new since the green run", async ({ page, storage, open, expand }) => {
  await open(putJob(storage).at(-1));
  await page.locator(".first-clue", { hasText: CAUSE }).last().waitFor();
  await page.keyboard.press("/");
  await page.getByLabel("Filter the failures").fill("loading-bay -castor");
  await page.getByText("1 of 2 failures match").waitFor();
  const van = await expand("Van");
  assert.equal(await van.locator(".clues code").textContent(), CAUSE);
  await van.getByRole("button", { name: "Follow its objects" }).click();
  await page.locator(".line").nth(1).waitFor();
  assert.equal(await page.locator(".line mark").first().textContent(), "van-4817");
  assert.match(await page.locator(".line.failure").textContent(), new RegExp(CAUSE));
  await page.getByLabel("Add a name").fill("running the tests");
  await page.keyboard.press("Enter");
  await page.locator("[data-label='build-log.txt:2']").waitFor();
  await page.getByRole("button", { name: "Remove van-4817" }).click();
  await page.locator(".line", { hasText: CAUSE }).waitFor({ state: "detached" });

  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByText(`Lines that build ${buildId(2)} lacks`).waitFor();
  await page.locator(".line", { hasText: CAUSE }).locator(".origin").click();
  assert.match(await page.locator(".line.marked").textContent(), new RegExp(CAUSE));
  assert.equal(await page.locator(".line.error").textContent(), await page.locator(".line.marked").textContent());

  for (const tab of ["Files", "Log"]) await page.getByRole("link", { name: tab, exact: true }).click();
  await page.locator(".line.marked", { hasText: CAUSE }).waitFor();
});

pageTest("an outage is one problem, and its marks on the timeline lead to their lines", async ({ page, storage, open, expand }) => {
  const refused = "dial tcp 10.0.0.1:6443: connect: connection refused";
  const line = (level, second, text) => `${level}0102 10:00:0${second}.000000 1 a.go:1] ${text}\n`;
  const files = {
    "artifacts/kube-apiserver.log": line("I", 0, "ready") + line("F", 1, "the disk is full"),
    "artifacts/kube-scheduler.log": [1, 1, 1, 2, 2].map((second) => line("E", second, `"Failed to watch" err="${refused}"`)).join(""),
  };
  await open(putBuild(storage, "logs/logs/unit/12", { tests: { Van: refused, Cart: "The connection to the server was refused" }, files }));
  await page.getByRole("heading", { level: 2, name: "kube-apiserver stopped at 10:00:01: the disk is full" }).waitFor();
  assert.deepEqual(await page.locator(".chart .lane-name").allTextContents(), ["failed", "kube-apiserver", "kube-scheduler"]);
  assert.equal(await (await expand("Cart")).locator(".moment.failed").count(), 1);
  await page.locator(".chart").getByRole("link", { name: "failed: Van" }).click();
  await page.locator("details[open] .name", { hasText: "Van" }).waitFor();
  await page.locator(".chart").getByRole("button", { name: "down: kube-apiserver stopped" }).click();
  await page.locator(".line.marked", { hasText: "the disk is full" }).waitFor();
});

pageTest("a large log is downloaded only when the user agrees", async ({ page, storage, open }) => {
  const [name, body] = ["artifacts/kubelet.log", `E0102 10:00:00.000000 1 a.go:1] "Failed" pod="van-4817/a" err="${CAUSE}"\n`];
  const url = putBuild(storage, "logs/logs/unit/12", { tests: { Van: "stuck" }, files: { [name]: body } });
  const listsLogs = ({ pathname, searchParams }) => pathname.endsWith("/o") && !searchParams.has("delimiter") && !searchParams.get("matchGlob")?.includes(".xml");
  storage.intercept = (url, response) => listsLogs(url) && json(response, 200, { items: [{ name: `logs/unit/12/${name}`, size: "900000000" }] });
  await open(url);
  await page.getByText("900.0 MB of this build's larger logs").waitFor();
  assert.ok(storage.requests.every(({ url }) => !url.pathname.includes("kubelet")));
  await page.getByRole("button", { name: "Download and search them" }).click();
  await page.locator(".clues", { hasText: CAUSE }).waitFor();
});

pageTest("a dropped log is compared with a second one", async ({ page, choose, file }) => {
  await choose(file("red.log", "10:00:01 pod web-x2k9p started in 3s\nthe cache is cold\n"));
  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByText("No passing build of this job is known").waitFor();
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Choose a passing log" }).click();
  await (await chooser).setFiles(file("green.log", "11:22:33 pod web-zzbtq started in 14s\n"));
  await page.locator(".line").waitFor();
  assert.deepEqual(await page.locator(".line").allTextContents(), ["the cache is cold"]);
});

pageTest("following does not renew the download budget", async ({ page, storage, open }) => {
  const files = Object.fromEntries(["a", "b"].map((node) => [`artifacts/${node}/kubelet.log`, "a quiet line\n".repeat(1_600_000)]));
  await open(putBuild(storage, "logs/logs/unit/12", { tests: { Van: "stuck" }, files }));
  await page.getByText("20.8 MB of this build's larger logs").waitFor();
  await page.getByRole("button", { name: "Follow its objects" }).click();
  await page.getByText("20.8 MB of large logs were not downloaded").waitFor();
  assert.equal(storage.requests.filter(({ url }) => url.pathname.includes("kubelet")).length, 1);
});
