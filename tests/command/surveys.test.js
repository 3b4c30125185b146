// What a survey says where its services tell little, or might mislead.

import assert from "node:assert/strict";
import { test } from "node:test";
import { buildId, commit, putBuild } from "../support/builds.js";
import { services } from "../support/world.js";

const PULL = "https://github.com/acme/fleet/pull/7";
const [PASSED, FAILED] = [{ Van: null }, { Van: "the wheel is stuck in the gutter" }];
const results = ({ runs }) => Object.fromEntries(runs.filter(({ job }) => job).map(({ job, result }) => [job, result]));

function commandTest(name, run) {
  test(name, async (context) => {
    const world = await services();
    context.after(() => world.close());
    await run(world);
  });
}

function presubmit({ storage }, { job = "pull-fleet-unit", pull = 7, hours, id = buildId(hours), ...build }) {
  const url = putBuild(storage, `logs/pr-logs/pull/acme_fleet/${pull}/${job}/${id}`, { pull, hours, base: 1, push: 70, ...build });
  storage.objects.set(`logs/pr-logs/directory/${job}/${id}.txt`, url);
  return url;
}

/** A job with counters for IDs. */
function counted({ storage }, job, all, firstHour = 1) {
  all.forEach((tests, at) => putBuild(storage, `logs/logs/${job}/${101 + at}`, { hours: firstHour + at, tests }));
  storage.objects.set(`logs/logs/${job}/latest-build.txt`, String(100 + all.length));
}

function putChecks(world, statuses, check_runs = []) {
  const lint = presubmit(world, { job: "pull-lint", hours: 2, tests: PASSED }).replace("gs://", "https://prow.example.com/view/gs/");
  Object.assign(world.api.answers, {
    "/repos/acme/fleet/pulls/7": { head: { sha: commit(70) }, base: { repo: { private: false } } },
    [`/repos/acme/fleet/commits/${commit(70)}/status`]: { statuses: [{ context: "lint", state: "success", target_url: lint }, ...statuses] },
    [`/repos/acme/fleet/commits/${commit(70)}/check-runs`]: { check_runs },
  });
}

commandTest("a failed check is a failure, whether or not its build can be read", async (world) => {
  presubmit(world, { hours: 1, tests: PASSED });
  world.storage.closed.add("shut");
  const statuses = [
    { context: "pull-fleet-unit", state: "error", description: `Pod can not be created\u2001\u2001BaseSHA:${commit(1)}` },
    { context: "e2e", state: "failure", target_url: `https://prow.example.com/view/gs/shut/pr-logs/pull/acme_fleet/7/pull-e2e/${buildId(3)}` },
  ];
  putChecks(world, statuses, [{ id: 1, name: "DCO", conclusion: "action_required", output: { title: "One commit is not signed off" } }]);
  const report = await world.report([PULL]);
  assert.match(report.verdict, /^3 of 4 jobs failed.*1 job could not be read$/);
  assert.deepEqual(report.failures.map(({ headline }) => headline).sort(), ["One commit is not signed off", "Pod can not be created", "e2e failed"]);
});

commandTest("a retest that has no pod yet is running, and not its last red run", async (world) => {
  presubmit(world, { hours: 1, tests: FAILED });
  putChecks(world, [{ context: "ci/prow/unit", state: "pending" }, { context: "tide", state: "pending" }]);
  assert.deepEqual(results(await world.report([PULL])), { "pull-lint": "passed", "pull-fleet-unit": "running" });
});

commandTest("check runs that GitHub refuses are not taken as passed", async (world) => {
  putChecks(world, []);
  world.api.intercept = (url, response) => url.pathname.endsWith("check-runs") && response.writeHead(403).end('{"message":"Resource not accessible"}');
  const { result, verdict, warnings } = await world.report([PULL]);
  assert.deepEqual([result, verdict.startsWith("No job that was read has failed")], ["unknown", true]);
  assert.match(warnings.join(), /check runs are missing/);
});

commandTest("a base with counters for IDs is read back to the presubmit's time", async (world) => {
  counted(world, "ci-fleet-unit", [PASSED, PASSED, FAILED, FAILED, FAILED, FAILED, PASSED, PASSED, PASSED]);
  const { failures } = await world.report([presubmit(world, { hours: 5, id: 500, base: 4, tests: FAILED }), "--history", "12"]);
  assert.equal(failures[0].history.verdict, "inherited");
});

commandTest("a green job says nothing of a test that does not block it", async (world) => {
  const files = { "artifacts/e2e/junit_01.xml": '<testsuite><testcase name="Bell" lifecycle="informing"><failure>it is silent</failure></testcase></testsuite>' };
  for (const pull of [1, 2, 3]) presubmit(world, { pull, hours: pull, tests: PASSED, files });
  const { failures } = await world.report([presubmit(world, { hours: 5, tests: FAILED, files }), "--history", "12"]);
  assert.notEqual(failures.find(({ name }) => name === "Bell").history.verdict, "this-pull");
});

commandTest("of two jobs with a build of one number, a tab's is the one that began with its column", async (world) => {
  counted(world, "ci-fleet-e2e-kind", [PASSED, PASSED, PASSED]);
  counted(world, "ci-fleet-e2e-kind-ipv6", [FAILED, FAILED, FAILED], 11);
  const { timestamp } = JSON.parse(world.storage.objects.get("logs/logs/ci-fleet-e2e-kind-ipv6/103/started.json"));
  world.grid.dashboards.D = { "kind, on master": { status: "FAILING", columns: [{ build: "103", started: new Date(timestamp * 1000).toISOString() }] } };
  assert.deepEqual((await world.report(["https://testgrid.example.com/D"])).groups[0].jobs, ["ci-fleet-e2e-kind-ipv6"]);
});
