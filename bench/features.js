// Each feature through the page and the command.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT } from "../tests/support/serve.js";
import { COMMAND } from "../tests/support/world.js";
import { goToEnd, inBrowser, open, scrollAround } from "./browser.js";
import { median, ms, ratio, table, task, timeCommand } from "./figures.js";
import { cached, chatter, componentLog, dense, FOLDER, FORMATS, issues, log } from "./inputs.js";

const SPYGLASS_RULE = "timed out|ERROR:|(FAIL|Failure \\[)\\b|panic\\b|^E\\d{4} \\d\\d:\\d\\d:\\d\\d\\.\\d\\d\\d]";

const command = (...args) => timeCommand(COMMAND, ["--offline", ...args]);
const opening = (world, input) => median(() => inBrowser(world.host.page, (page) => open(page, input)));

export async function formats(world) {
  const rows = [];
  for (const format of Object.keys(FORMATS)) {
    const kinds = { "20 failures in 100 MB": [1e7, 1e8].map((bytes) => log(format, bytes)), "10,000 failures": [1000, 10_000].map((count) => dense(format, count)) };
    for (const [kind, [small, large]] of Object.entries(kinds)) {
      const [page, smallPage] = [await opening(world, large), await opening(world, small)];
      const [native, smallNative] = [await command(large), await command(small)];
      const speed = (time) => `${ms(time)}, ${Math.round(statSync(large).size / 1000 / time)} MB/s`;
      rows.push([format, kind, speed(page.shown), ratio(page.shown, smallPage.shown), task(page.longestTask), speed(native), ratio(native, smallNative)]);
    }
  }
  table("Formats", ["Format", "Input", "Page", "Ratio to a tenth of it", "Longest task", "Command", "Ratio to a tenth of it"], rows);
}

export async function cards(world) {
  const use = async (page) => {
    const figures = await open(page, dense("JUnit", 10_000));
    await page.getByRole("button", { name: "Expand all" }).click();
    await scrollAround(page, ".groups");
    await page.getByRole("button", { name: /^Show more \(/ }).click();
    await page.locator("#filter").pressSequentially("refused", { delay: 60 });
    await page.getByText("match the filter").waitFor();
    return figures;
  };
  const { shown, longestTask } = await median(() => inBrowser(world.host.page, use));
  table("Grouping", ["10,000 varied failures", "Target"], [[`read, grouped and drawn in ${ms(shown)}`, "312 ms"], [`longest task while expanding, scrolling and filtering: ${task(longestTask)}`, "50 ms"]]);
}

export async function related(world) {
  // A new repository has the same issues ranked again; an issues file stays indexed.
  const rank = async (page) => {
    await open(page, [dense("JUnit", 100), issues(10_000)]);
    const start = performance.now();
    await page.locator("article summary").first().evaluate((summary) => summary.click());
    await page.locator("article .issues").first().waitFor({ state: "attached" });
    const indexed = performance.now() - start;
    await page.waitForTimeout(500);
    await page.fill("#repo", "acme/fleet");
    const ranked = await page.evaluate(async () => {
      const start = performance.now();
      document.querySelector("#repo").form.requestSubmit();
      return (await window.when(() => document.querySelector(".issues a[href*='acme/fleet']"))) - start;
    });
    return { indexed, ranked };
  };
  const { indexed, ranked } = await median(() => inBrowser(world.host.page, rank));
  table("Issues", ["100 failures, 10,000 issues", "Time", "Target"], [
    ["Page: index and rank, after the cards", ms(indexed), ""],
    ["Page: rank, once indexed", ms(ranked), "200 ms"],
    ["Command: all of it", ms(await command("--issues", issues(10_000), dense("JUnit", 100))), ""],
  ]);
}

export async function clues(world) {
  const logs = [1, 2, 3, 4].map((node) => componentLog(`cluster/artifacts/node-${node}/kubelet.log`, 25e7));
  cached("cluster/build-log.txt", () => ['--- FAIL: TestWeb (1.00s)\n    web_test.go:1: no pod became ready in namespace "needle-4711"\n']);
  const folder = join(FOLDER, "cluster");
  const follow = async (page) => {
    await page.evaluate(() => (document.querySelector("input[type=file]").webkitdirectory = true));
    const { shown } = await open(page, folder);
    const start = performance.now();
    await page.locator(".clues, .cause").first().waitFor({ state: "attached" });
    const found = performance.now() - start;
    await page.getByRole("button", { name: "Follow its objects" }).click();
    const clicked = performance.now();
    await page.locator(".origin").first().waitFor();
    return { shown, found, followed: performance.now() - clicked };
  };
  const read = async (page) => {
    await page.setInputFiles("input", logs[0]);
    return { time: logs.length * (await page.evaluate(() => window.opened)) };
  };
  const { shown, found, followed } = await median(() => inBrowser(world.host.page, follow));
  const bare = (await median(() => inBrowser(`${world.peers.page}bare.html`, read))).time;
  table("Clues", ["1 GB of component logs", "Time", "Ratio to the bare read"], [
    ["Page: cards", ms(shown), ""],
    ["Page: clues, after the cards", ms(found), ratio(found, bare, 3)],
    ["Page: follow", ms(followed), ratio(followed, bare, 3)],
    ["Command: cards and clues", ms(await command(folder)), ""],
  ]);
}

export async function causes(world) {
  const put = (name, body) => world.storage.objects.set(`bench/logs/job/3/${name}`, body);
  const extra = "artifacts/e2e/gather-extra/artifacts";
  const event = (namespace, message) => ({ involvedObject: { kind: "Pod", namespace, name: "web" }, type: "Warning", reason: "Failed", message });
  put("finished.json", '{"timestamp": 1, "result": "FAILURE"}');
  put("artifacts/e2e/junit.xml", '<testsuite><testcase name="web"><failure>timed out in namespace "needle-4711"</failure></testcase></testsuite>');
  const events = [...Array.from({ length: 5000 }, (_, at) => event(`other-${1000 + at}`, chatter())), event("needle-4711", "no space left")];
  put(`${extra}/events.json`, { gzip: gzipSync(JSON.stringify({ items: events }, null, 4)) });
  const podLog = { gzip: gzipSync(Array.from({ length: 2000 }, chatter).join("\n")) };
  for (let pod = 0; pod < 10_000; pod++) {
    const container = pod % 100 ? "main" : "kube-apiserver";
    put(`${extra}/pods/space_pod-${pod}_${container}.log`, podLog);
    put(`${extra}/pods/space_pod-${pod}_${container}_previous.log`, "");
  }
  Object.assign(world.storage, { delay: 100, pageSize: 1000, emptyFirstPage: false });
  const firstCause = (input) => async (page) => {
    world.storage.requests.length = 0;
    const { shown } = await open(page, input);
    const start = performance.now();
    await page.locator(".first-clue, .cause").first().waitFor({ state: "attached" });
    return { time: shown + performance.now() - start, requests: world.storage.requests.length };
  };
  const large = await median(() => inBrowser(world.host.page, firstCause("gs://bench/logs/job/3")));
  world.storage.objects.clear();
  world.storage.delay = 0;

  const failure = (at) => `--- FAIL: TestWeb${at} (1.00s)\n    web_test.go:1: pod "shared-proxy" is not ready\n`;
  const line = (at) => `E0102 10:00:00.000000 1 pod.go:1] "Error syncing pod" err="failed to start: back-off ${at}s" pod="kube-system/shared-proxy"\n`;
  cached("shared/build-log.txt", () => Array.from({ length: 200 }, (_, at) => failure(at)));
  cached("shared/artifacts/kubelet.log", () => Array.from({ length: 20_000 }, (_, at) => line(at)));
  const fromFolder = async (page) => {
    await page.evaluate(() => (document.querySelector("input[type=file]").webkitdirectory = true));
    return firstCause(join(FOLDER, "shared"))(page);
  };
  const shared = await median(() => inBrowser(world.host.page, fromFolder));
  table("The first cause", ["Input", "Time", "Round trips", "Requests"], [
    ["20,000 objects, 100 ms a request", ms(large.time), ratio(large.time, 100, 15), large.requests],
    ["200 failures that name one pod of 20,000 lines", ms(shared.time), "", ""],
  ]);
}

export async function network(world) {
  const { head, test, tail } = FORMATS.JUnit;
  const put = (name, body) => world.storage.objects.set(`bench/logs/job/1/${name}`, body);
  put("build-log.txt", FORMATS.Ginkgo.test("Fail", true, 40));
  put("finished.json", '{"timestamp": 1, "result": "FAILURE"}');
  for (let file = 1; file <= 30; file++) put(`artifacts/junit_${file}.xml`, head + test(file, file % 10 === 0, 40) + tail);
  Object.assign(world.storage, { delay: 100, pageSize: 1000, emptyFirstPage: false });
  const { firstCard, shown } = await opening(world, "gs://bench/logs/job/1");
  table("A build URL", ["30 JUnit files, 100 ms a request", "Time", "Round trips"], [["First card", ms(firstCard), ratio(firstCard, 100, 4)], ["All cards", ms(shown), ratio(shown, 100)]]);
  world.storage.delay = 0;
}

export async function large(world) {
  const gigabyte = log("Ginkgo", 1e9);
  const packed = cached("Ginkgo-1000MB.log.gz", () => [execFileSync("gzip", ["-1", "-c", gigabyte], { maxBuffer: 1e9 })]);
  world.storage.objects.set("bench/logs/job/2/build-log.txt", readFileSync(gigabyte));
  world.host.overrides["large.log"] = world.storage.objects.get("bench/logs/job/2/build-log.txt");
  const inputs = { "5 GB file": log("Ginkgo", 5e9), "1 GB, gzipped": packed, "1 GB, fetched": "gs://bench/logs/job/2", "1 GB, fetched with no stated size": `${world.host.page}large.log` };
  const rows = [];
  for (const [label, input] of Object.entries(inputs)) {
    const { shown, memory, longestTask } = await inBrowser(world.host.page, async (page) => {
      const figures = await open(page, input);
      await page.locator("article", { hasText: "Fail20" }).waitFor({ timeout: 1000 });
      await goToEnd(page);
      return figures;
    });
    rows.push([label, ms(shown), `${Math.round(memory)} MB`, task(longestTask)]);
  }
  world.storage.objects.clear();
  world.host.overrides["large.log"] = undefined;
  table("Large inputs, with the last failure and last line checked", ["Input", "Ready", "Memory over an empty tab", "Longest task"], rows);
}

export async function native() {
  const rows = [];
  for (const [bytes, isDecorated] of [[1e8, false], [1e9, false], [1e9, true]]) {
    const file = log("Ginkgo", bytes, isDecorated);
    const [ours, theirs] = [await command(file), await timeCommand("rg", ["--no-unicode", "--line-number", SPYGLASS_RULE, file])];
    rows.push([`${bytes / 1e6} MB${isDecorated ? ", with colours and prefixes" : ""}`, ms(ours), ms(theirs), ratio(ours, theirs, bytes > 1e8 ? 0.5 : 1)]);
  }
  table("The command", ["Log", "Prowlight", "ripgrep with Spyglass's rule", "Ratio"], rows);
}

export function download() {
  const kilobytes = (names) => Math.round(names.reduce((sum, name) => sum + gzipSync(readFileSync(join(ROOT, "dist", name)), { level: 9 }).length, 0) / 1000);
  const all = readdirSync(join(ROOT, "dist"));
  const page = kilobytes(all.filter((name) => !name.startsWith("worker")));
  table("Download, gzipped", ["Part", "Size", "Target"], [["Page", `${page} kB`, "300 kB"], ["With the worker", `${kilobytes(all)} kB`, ""]]);
}
