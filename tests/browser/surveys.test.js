// Pull requests, jobs and dashboards.

import assert from "node:assert/strict";
import { CAUSE, FLAKY, REGRESSED, buildId, caseText, commit, putBuild, putJob } from "../support/builds.js";
import { issue } from "../support/github.js";
import { CORS } from "../support/serve.js";
import { pageTest } from "../support/suite.js";

const heading = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
const marks = (within) => within.locator(".mark").evaluateAll((all) => all.map((mark) => mark.classList[1]).join(" "));
const OWN = "the queue lost its last item\nIn [It] at: /go/src/github.com/acme/fleet/pkg/queue/queue_test.go:9";
const PULL = "https://github.com/acme/fleet/pull/7";
const ACTIONS = "https://github.com/acme/fleet/actions/runs/5";

/** Pull request 7 has a fault of its own, a failure that the base has too, and a flake. */
function putPull({ storage, api }) {
  let hours = 10;
  const run = (job, pull, tests, push = 70) => {
    const url = putBuild(storage, `logs/pr-logs/pull/acme_fleet/${pull}/${job}/${buildId(++hours)}`, { pull, hours, tests, base: 6, push });
    storage.objects.set(`logs/pr-logs/directory/${job}/${buildId(hours)}.txt`, url);
    return { context: `ci/${job}`, state: Object.values(tests).some(Boolean) ? "failure" : "success", target_url: url.replace("gs://", "https://prow.unknown.example/view/gs/") };
  };
  putJob(storage);
  for (const other of [1, 2, 3, 4]) {
    run("pull-unit", other, { Queue: null });
    run("pull-race", other, { Lock: other === 2 ? "the lock was held too long" : null });
  }
  run("pull-unit", 7, { Queue: OWN }, 69);
  const statuses = [
    run("pull-unit", 7, { Queue: OWN }),
    run("pull-shop", 7, { [REGRESSED]: "timed out waiting for the condition" }),
    run("pull-race", 7, { Lock: "the lock was held too long" }),
    run("pull-lint", 7, { Style: null }),
    { context: "tide", state: "pending", target_url: "https://prow.unknown.example/pr?query=is%3Apr" },
  ];
  Object.assign(api.answers, {
    "/repos/acme/fleet/pulls/7": { head: { sha: commit(70) }, base: { repo: { private: false } } },
    [`/repos/acme/fleet/commits/${commit(70)}/status`]: { statuses },
    [`/repos/acme/fleet/commits/${commit(70)}/check-runs`]: { check_runs: [] },
    "/repos/acme/fleet/pulls/7/files": [{ filename: "pkg/queue/queue.go" }, { filename: "docs/queue.md" }],
  });
}

function putActions({ api }) {
  const job = (id, name, conclusion) => ({ id, name, conclusion, head_sha: commit(70), steps: [{ name: "Set up", conclusion: "success" }, { name: `Run ${name}`, conclusion }] });
  const jobs = [job(51, "vet", "failure"), job(52, "docs", "success")];
  Object.assign(api.answers, {
    "/repos/acme/fleet/actions/runs/5/jobs": { jobs },
    "/repos/acme/fleet/actions/jobs/51": jobs[0],
    "/repos/acme/fleet/check-runs/51/annotations": [
      { path: ".github", start_line: 1, annotation_level: "failure", message: "Process completed with exit code 1." },
      { path: "pkg/queue/queue.go", start_line: 12, annotation_level: "failure", message: "the lock is copied by value" },
    ],
    [`/repos/acme/fleet/commits/${commit(70)}/check-runs`]: { check_runs: jobs.map(({ id, name, conclusion }) => ({ id, name, conclusion, details_url: `${ACTIONS}/job/${id}` })) },
  });
}

pageTest("a pull request's GitHub link says whose each failure is", async (world) => {
  const { page, open, api, expand, copied, report, run } = world;
  putPull(world);
  api.issues = [issue(4410, REGRESSED.slice(5))];
  await open(PULL);
  const verdict = "3 of 4 jobs failed on pull request 7, with 3 problems: 1 points to this change, 1 is inherited, 1 is a flake";
  await heading(page, verdict);
  assert.deepEqual(await page.locator("article .remark").allTextContents(), [
    "pull-unit: Only here: failed 2 of 2 runs; the job passed on 4 other pull requests. You changed pkg/queue.",
    "pull-shop: Already failing on the base branch at your base commit.",
    "pull-race: Failed 1 of 1 run here; failed on 1 of 4 other pull requests.",
  ]);
  const listingsOfJobs = world.storage.requests.filter(({ url }) => url.searchParams.get("prefix") === "logs/" && !url.searchParams.has("pageToken"));
  assert.equal(listingsOfJobs.length, 1, "three red jobs share one listing");
  const own = await expand("Queue");
  assert.deepEqual(await Promise.all((await own.locator(".strip").all()).map(marks)), ["failed failed", "passed passed passed passed"]);
  assert.equal(await own.locator(".superseded").count(), 1);
  assert.equal(await own.getByText("/test").count(), 0);
  await (await expand("Van")).getByRole("link", { name: "Open #4410" }).waitFor();
  assert.equal(await copied((await expand("Lock")).getByRole("button", { name: "Copy it" })), "/test pull-race");
  const comment = await copied(page.getByRole("button", { name: "Copy as a comment" }));
  assert.match(comment, /^- \*\*this pull request\*\*: `the queue lost its last item`[^]*inherited[^]*#4410[^]*`\/test pull-race`/m);
  assert.doesNotMatch(comment, /^\s*\/test/m);

  const { failures, groups } = await report([PULL]);
  assert.deepEqual(failures.map(({ job, history }) => [job, history.verdict]), [["pull-unit", "this-pull"], ["pull-shop", "inherited"], ["pull-race", "flaky"]]);
  assert.deepEqual([groups[1].jobs, failures[1].history.range.from], [["pull-shop"], commit(2)]);
  for (const format of ["text", "markdown", "html"]) assert.ok((await run([PULL, "--format", format])).stdout.includes(verdict), format);

  await own.getByRole("button", { name: "Show in log" }).click();
  await page.locator(".line.marked", { hasText: "the queue lost" }).waitFor();
});

pageTest("without GitHub, the bucket alone gives every verdict", async (world) => {
  putPull(world);
  world.api.intercept = (_, response) => response.destroy();
  await world.open("https://prow.example.com/pr-history/?org=acme&repo=fleet&pr=7");
  await heading(world.page, "3 of 4 jobs failed on pull request 7, with 3 problems: 1 points to this change, 1 is inherited, 1 is a flake");
  await world.page.getByText("Only the bucket was read").waitFor();
  const listings = world.storage.requests.filter(({ url }) => url.searchParams.get("prefix")?.match(/acme_fleet\/7\/([^/]+\/)?$/));
  assert.ok(listings.every(({ url }) => url.searchParams.has("delimiter")));
});

pageTest("a failed check of Actions shows its step and annotations, and with a token its log", async (world) => {
  const { page, open, api, host, expand, report } = world;
  putPull(world);
  putActions(world);
  await open(PULL);
  await heading(page, "4 of 6 jobs failed");
  const card = await expand("Run vet");
  assert.equal(await card.locator(".reason").textContent(), "the lock is copied by value");
  assert.equal(await card.getByRole("link", { name: "Download it" }).getAttribute("href"), `${ACTIONS}/job/51`);

  const stamped = caseText("go-test-parallel.log").replace(/^/gm, "2027-01-02T10:00:00.1234567Z ");
  let isShared = true;
  host.intercept = (url, response, { headers }) => url.pathname === "/signed" && response.writeHead(headers.authorization ? 403 : 200, isShared ? CORS : {}).end(stamped);
  api.intercept = (url, response, { method }) => method === "GET" && url.pathname.endsWith("/51/logs") && response.writeHead(302, { ...CORS, location: `${host.url}/signed` }).end();
  await page.evaluate(() => (sessionStorage["prowlight.token.1"] = "tok3n"));
  await open(ACTIONS);
  await heading(page, "1 of 3 tests failed: data race in hands.clap");
  isShared = false;
  await open(`${ACTIONS}/job/51`);
  await page.getByRole("link", { name: "Download it" }).waitFor();
  assert.equal((await report([ACTIONS])).failures[0].location.line, 12);
});

pageTest("a job's name opens its problems, with a grid that leads to each build's card", async ({ page, storage, home, settled, expand }) => {
  putJob(storage);
  for (const [name, body] of [...storage.objects]) storage.objects.set(name.replace("/shop/", "/ci-shop/"), body);
  await home();
  await page.getByLabel("Build URL").fill("ci-shop");
  await page.keyboard.press("Enter");
  await settled();
  await heading(page, "5 of the last 7 builds of ci-shop failed, with 2 problems");
  const problem = page.locator(".group", { hasText: "Van should" });
  assert.ok(storage.requests.every(({ url }) => !url.href.includes("manager")), "causes wait until a problem is opened");
  await problem.locator("> details > summary").click();
  assert.equal(await marks(problem.locator(".grid")), "passed passed passed not-run failed failed failed");
  assert.deepEqual(await problem.locator(".grid .commit").allTextContents(), [0, 1, 2, 3, 4, 5, 6].map((hours) => commit(hours).slice(0, 7)));
  await (await expand("Van")).locator(".clues", { hasText: CAUSE }).waitFor();
  await problem.locator(".grid .failed").first().click();
  await page.locator("article > details[open] .name", { hasText: "Van" }).waitFor();
  assert.match(decodeURIComponent(page.url()), new RegExp(buildId(4)));
});

pageTest("an old regression can be read further back", async ({ page, storage, open }) => {
  for (let hours = 0; hours < 40; hours++) putBuild(storage, `logs/logs/old/${buildId(hours)}`, { hours, tests: { Van: hours < 3 ? null : "the wheel is stuck" } });
  await open("gs://logs/logs/old");
  await page.locator(".row .pill", { hasText: "always failing" }).first().waitFor();
  await page.getByRole("button", { name: "Read further back" }).click();
  await page.getByRole("link", { name: `${commit(2).slice(0, 7)}…${commit(3).slice(0, 7)}` }).first().waitFor();
});

/** One tab is named as its job, one is like it, one has no job in the bucket, and one is gone. */
function putDashboard({ storage, grid }) {
  const annotations = { "testgrid-dashboards": "Fleet Blocking, other" };
  const put = (job, offset, all) => all.map((tests, at) => putBuild(storage, `logs/logs/${job}/${buildId(at + offset)}`, { hours: at, tests, annotations }));
  const [stuck, fine] = [{ Van: "the wheel is stuck in the gutter" }, { Van: null }];
  const urls = put("ci-fleet-unit", 0.1, [fine, fine, stuck, stuck]);
  put("ci-fleet-e2e-kind-ipv6", 0.2, [fine, stuck, stuck, stuck]);
  put("ci-fleet-e2e-kind", 0.3, [fine, fine, fine, fine]);
  const column = (build, message) => ({ build, started: "2027-01-02T10:00:00Z", cells: { "Shop.Overall": { result: message ? 12 : 1 }, [`Shop.${FLAKY}`]: { result: message ? 12 : 1, message } } });
  grid.dashboards["Fleet Blocking"] = {
    "ci-fleet-unit": { status: "FAILING", columns: [{ build: buildId(3.1) }] },
    "kind, on master": { status: "FAILING", columns: [{ build: buildId(3.2) }] },
    "elsewhere": { status: "FLAKY", columns: [column("3", "the front castor is jammed"), column("2", ""), column("1", "")] },
    "never run": { status: "STALE", columns: [] },
  };
  return { urls, column };
}

pageTest("a dashboard is a short list of problems, whatever its tabs are called", async (world) => {
  const { page, open, grid, storage, report, copied, home } = world;
  const { column } = putDashboard(world);
  const link = "https://testgrid.example.com/Fleet%20Blocking";
  grid.after = (part) => {
    if (part !== "rows") return;
    grid.dashboards["Fleet Blocking"].elsewhere.columns.unshift(column("4", "the front castor is jammed"));
    grid.after = undefined;
  };
  await open(link);
  await heading(page, /^3 of 4 jobs are red, with 2 problems: 2 have no issue.*; 1 job could not be read$/);
  assert.match(await page.locator(".group .remark").first().innerText(), /2 jobs[^]*5 of 8 runs/);
  assert.equal(await marks(page.locator(".job-row", { hasText: "elsewhere" })), "passed passed failed failed");
  assert.match(await copied(page.getByRole("button", { name: "Copy a status update" })), /\*\*regressed, no issue\*\*: `the wheel is stuck[^]*Could not be read: `never run`/);
  assert.ok(storage.requests.every(({ url }) => !url.href.includes(`${buildId(0.1)}%2Fartifacts`)));

  const { groups } = await report([link, "--history", "3"]);
  assert.deepEqual(groups.map(({ jobs, verdict }) => [jobs, verdict]), [[["ci-fleet-e2e-kind-ipv6", "ci-fleet-unit"], "regressed"], [["elsewhere"], "regressed"]]);
  assert.deepEqual((await report([`${link}#kind,%20on%20master`])).groups[0].jobs, ["ci-fleet-e2e-kind-ipv6"]);
  await home();
  assert.equal(await page.locator(".recent li").count(), 1);
  await open("https://testgrid.example.com/mistyped");
  await page.getByText("TestGrid has nothing of that name, or cannot be reached").waitFor();
});

pageTest("a card asks where else, and several links are one address", async (world) => {
  const { page, open, home, settled } = world;
  const { urls } = putDashboard(world);
  await open(urls[3]);
  await page.getByRole("link", { name: "Where else?" }).click();
  await page.locator(".group:has(.grid) article > details[open]").waitFor();
  assert.equal(await page.locator(".group .grid").count(), 2);

  await home();
  await page.evaluate((text) => navigator.clipboard.writeText(text), `${urls[2]}\n${urls[3]}\n`);
  await page.getByLabel("Build URL").press("Control+v");
  await settled();
  await page.reload();
  await heading(page, "2 of 2 builds failed, with 1 problem");
  assert.equal(await page.locator("article").count(), 2);
});
