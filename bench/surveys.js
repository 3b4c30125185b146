// A pull request and a dashboard, at 100 ms a request.

import { buildId, commit, junit, putBuild } from "../tests/support/builds.js";
import { inBrowser, open } from "./browser.js";
import { median, ms, ratio, table, task } from "./figures.js";
import { overHttp2 } from "./http2.js";

const DELAY = 100;
const range = (count) => Array.from({ length: count }, (_, at) => at);

async function atADistance(world, measure) {
  const [front, site] = [await overHttp2(world.storage), world.host.overrides["site.json"]];
  world.host.overrides["site.json"] = site.replace(world.storage.url, front.url);
  Object.assign(world.storage, { pageSize: 1000, emptyFirstPage: false });
  [world.storage, world.api, world.grid].forEach((standIn) => (standIn.delay = DELAY));
  await measure(front.url);
  [world.storage, world.api, world.grid].forEach((standIn) => (standIn.delay = 0));
  world.host.overrides["site.json"] = site;
  world.storage.objects.clear();
  front.close();
}

/** Until all look-ups have ended. Requests for issues are not counted. */
async function visit(world, page, link) {
  const standIns = [world.storage, world.api, world.grid];
  standIns.forEach(({ requests }) => (requests.length = 0));
  const start = performance.now();
  const { firstCard, shown } = await open(page, link);
  await page.waitForTimeout(150);
  await page.getByText("Reading earlier builds").waitFor({ state: "detached" });
  const requests = standIns.flatMap(({ requests }) => requests).filter(({ url }) => !url.pathname.includes("issues")).length;
  return { firstCard, shown, judged: performance.now() - start, requests };
}

export async function pull(world) {
  let hours = 0;
  const put = (folder, job, options) => {
    const url = putBuild(world.storage, `logs/${folder}/${job}/${buildId((hours += 0.01))}`, { base: 1, push: 7, ...options });
    if (options.pull) world.storage.objects.set(`logs/pr-logs/directory/${job}/${buildId(hours)}.txt`, url);
    return url;
  };
  const statuses = range(30).map((at) => {
    const [job, isRed] = [`pull-fleet-suite${at}`, at % 10 === 9];
    const tests = (message) => ({ [`Test${at}`]: message });
    range(12).forEach(() => put("logs", `ci-fleet-suite${at}`, { tests: tests(null) }));
    range(20).forEach((other) => put(`pr-logs/pull/acme_fleet/${100 + other}`, job, { pull: 100 + other, tests: tests(other % 5 ? null : "it broke in another way") }));
    const own = range(5).map(() => put("pr-logs/pull/acme_fleet/7", job, { pull: 7, tests: tests(isRed ? `the wheel of cart ${at} is stuck` : null) }));
    return { context: job, state: isRed ? "failure" : "success", target_url: own.at(-1).replace("gs://", "https://prow.example.com/view/gs/") };
  });
  const onGitHub = {
    "/repos/acme/fleet/pulls/7": { head: { sha: commit(7) } },
    [`/repos/acme/fleet/commits/${commit(7)}/status`]: { statuses },
    "/repos/acme/fleet/pulls/7/files": [],
  };
  const rows = [];
  await atADistance(world, async () => {
    for (const [label, link, answers] of [["Its GitHub link", "https://github.com/acme/fleet/pull/7", onGitHub], ["The bucket alone", "gs://logs/pr-logs/pull/acme_fleet/7", {}]]) {
      world.api.answers = answers;
      const { firstCard, judged, requests } = await median(() => inBrowser(world.host.page, (page) => visit(world, page, link)));
      rows.push([label, ratio(firstCard, DELAY, 6), ms(judged), `${requests} (${requests <= 200 ? "met" : "missed"}: 200)`]);
    }
  });
  table("A pull request", ["30 jobs of 5 runs, 3 red", "Round trips to the first problem", "All verdicts", "Requests"], rows);
}

function putDashboard(world, jobs) {
  const passing = Object.fromEntries(range(3000).map((at) => [`[sig-shop] Aisle ${at} should keep its shelves in order`, null]));
  const reports = ["the wheel is stuck", "the lamp is out", "the door is jammed"].map((message, at) => junit({ ...passing, [`Trouble ${at}`]: message }));
  const green = junit(passing);
  const tab = (job) => {
    for (const hours of range(30)) {
      const isRed = (29 - hours + job) % 5 === 0;
      const files = { "artifacts/junit_01.xml": isRed ? reports[job % 3] : green };
      putBuild(world.storage, `logs/logs/ci-job${job}/${buildId(hours + job / 1000)}`, { hours, files, result: isRed ? "FAILURE" : "SUCCESS" });
    }
    world.storage.objects.set(`logs/logs/ci-job${job}/latest-build.txt`, buildId(29 + job / 1000));
    return [`ci-job${job}`, { status: job % 5 ? "FLAKY" : "FAILING", columns: [{ build: buildId(29 + job / 1000) }] }];
  };
  world.grid.dashboards = { board: Object.fromEntries(range(jobs).map(tab)) };
}

export async function dashboard(world) {
  const link = "https://testgrid.example.com/board";
  const figures = {};
  for (const jobs of [25, 250]) {
    putDashboard(world, jobs);
    await atADistance(world, async (storage) => {
      const twice = async (page) => {
        const first = await visit(world, page, link);
        const files = world.storage.requests.filter(({ url }) => url.searchParams.has("alt")).map(({ url }) => storage + url.pathname + url.search);
        const longestTask = await page.evaluate(() => window.longestTask);
        await page.goto(world.host.page);
        const again = await visit(world, page, link);
        const bare = await page.evaluate(async (files) => {
          const start = performance.now();
          await Promise.all(files.map((file) => fetch(file, { cache: "no-store" }).then((reply) => reply.arrayBuffer())));
          return performance.now() - start;
        }, jobs > 25 ? [] : files);
        return { ...first, longestTask, bare, again: again.requests };
      };
      figures[jobs] = await median(() => inBrowser(world.host.page, twice), jobs > 25 ? 1 : undefined);
    });
  }
  const { firstCard, shown, bare, requests, again, longestTask } = figures[25];
  table("A dashboard", ["25 jobs of 30 builds, 3,000 tests each, a fifth red", "Measured"], [
    ["Round trips to the first problem", ratio(firstCard, DELAY, 8)],
    [`All problems, in ${ms(shown)}, against the bare download of the same files`, ratio(shown, bare, 1.5)],
    [`Requests of a second visit, against the first's ${requests}`, ratio(again, requests, 0.1)],
    ["Ten times the jobs, against that time", ratio(figures[250].shown, shown, 12)],
    ["Longest task, and with ten times the jobs", `${task(longestTask)}, ${task(figures[250].longestTask)}`],
  ]);
}
