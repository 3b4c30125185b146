import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { after, before, test } from "node:test";
import { buildId, casePath, caseText, CAUSE, junit, putBuild, putJob } from "../support/builds.js";
import { issue } from "../support/github.js";
import { FILE_NAME, ISSUES, REPORT } from "../support/hostile.js";
import { COMMAND, services } from "../support/world.js";

let world;
before(async () => (world = await services()));
after(() => world.close());

test("a build's URL gives history, clues, issues and new lines", async () => {
  world.api.issues = [issue(7, "Cart should roll over a high kerb")];
  const report = await world.report(["--history", "10", "--compare", putJob(world.storage).at(-1)]);
  const [cart, van] = ["Cart", "Van"].map((name) => report.failures.find((failure) => failure.name.startsWith(name)));
  assert.deepEqual([report.version, report.result, report.warnings], [1, "failed", []]);
  assert.deepEqual([van.history.verdict, van.history.last_passed, van.history.first_failed], ["regressed", buildId(2), buildId(4)]);
  assert.deepEqual([cart.history.verdict, cart.issues[0].number, cart.issues[0].strength], ["flaky", 7, "strong"]);
  assert.deepEqual([van.clues[0].gist, report.new_lines[0].gist], [CAUSE, CAUSE]);
});

test("a build's folder has the builds beside it as its history", async () => {
  ["stuck", null, "stuck"].forEach((message, id) => world.file(`job/${id + 8}/artifacts/junit.xml`, junit({ Cart: message })));
  const { failures } = await world.report(["--offline", "--history", "5", `${world.folder}/job/10`]);
  assert.deepEqual(failures[0].history.marks, ["passed", "failed"]);
});

test("the environment names the APIs and the token", () => {
  const env = { STORAGE_EMULATOR_HOST: "127.0.0.1:9", GITHUB_API_URL: "http://127.0.0.1:9" };
  assert.match(spawnSync(COMMAND, ["gs://b/logs/job/1"], { env, encoding: "utf8" }).stderr, /could not be reached/);
  assert.match(spawnSync(COMMAND, ["--repo", "a/b", casePath("go-test.log")], { env, encoding: "utf8" }).stdout, /GitHub could not be reached/);
});

test("a local log is searched for only with --search, and never with --offline", async () => {
  const asked = async (...flags) => {
    world.api.requests.length = 0;
    await world.run([...flags, "--repo", "acme/fleet", "-"], { input: caseText("go-test.log"), env: { GITHUB_TOKEN: "tok3n" } });
    assert.ok(world.api.requests.every(({ headers }) => headers.authorization === "Bearer tok3n"));
    return [...new Set(world.api.requests.map(({ url }) => url.pathname))];
  };
  assert.deepEqual(await asked("--offline"), []);
  assert.deepEqual(await asked(), ["/repos/acme/fleet/issues"]);
  assert.deepEqual(await asked("--search"), ["/repos/acme/fleet/issues", "/search/issues"]);
});

test("the token follows a repository that moved, and every format has the best issue first", async () => {
  const [name, error] = ["Cart should roll over a high kerb", "the front castor jammed against the gutter grating"];
  Object.assign(world.api, { requests: [], issues: [issue(90, "Cart should roll over a puddle"), issue(77, name, { state: "closed", body: error })] });
  world.api.intercept = (url, response) => url.pathname.startsWith("/repos/") && response.writeHead(301, { location: `/repositories/7/issues${url.search}` }).end();
  for (const format of ["text", "json", "markdown", "html"]) {
    const { stdout } = await world.run(["--format", format, "--repo", "acme/fleet", "-"], { input: junit({ [name]: error }), env: { GITHUB_TOKEN: "tok3n" } });
    assert.deepEqual([...new Set(stdout.match(/(?<=issues\/)\d+/g))], ["77", "90"], format);
  }
  world.api.intercept = undefined;
  assert.ok(world.api.requests.every(({ headers }) => headers.authorization === "Bearer tok3n"));
});

test("the status is 2 only when nothing could be read", async () => {
  const missing = await world.run(["--offline", "no-such-file"]);
  assert.deepEqual([missing.status, missing.stdout], [2, ""]);
  assert.match(missing.stderr, /^prowlight: no-such-file: No such file/);
  assert.equal((await world.run(["gs://logs/logs/gone/1"])).status, 2);
  const partial = await world.report(["--offline", "--issues", casePath("passed.log"), "no-such-file", casePath("go-test.log")]);
  assert.equal(partial.failures.length, 4);
  assert.match(partial.warnings.join("\n"), /no-such-file: .*\n.*passed.log is not a list of issues/);
});

test("colour is for terminals, and a closed pipe ends quietly", async () => {
  const text = async (env) => (await world.run(["--offline", casePath("go-test.log")], { env })).stdout;
  assert.ok((await text({ CLICOLOR_FORCE: "1" })).includes("\x1b[31m"));
  assert.ok(!(await text({})).includes("\x1b") && !(await text({ CLICOLOR_FORCE: "1", NO_COLOR: "1" })).includes("\x1b"));
  const many = world.file("many.xml", junit(Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`Till ${at}`, "silent"]))));
  const piped = spawnSync("bash", ["-o", "pipefail", "-c", '"$0" --offline "$1" | head -1', COMMAND, many], { encoding: "utf8" });
  assert.deepEqual([piped.status, piped.stderr], [0, ""]);
});

test("hostile text steers no terminal, and its rerun command is one argument", async () => {
  const args = ["--offline", "--issues", world.file("issues.json", ISSUES), world.file(FILE_NAME, REPORT)];
  const { stdout } = await world.run(args, { env: { CLICOLOR_FORCE: "1" } });
  // eslint-disable-next-line no-control-regex
  const [plain, control] = [stdout.replace(/\x1b\[\d+m/g, ""), /[\x00-\x08\x0b-\x1f\x7f-\x9f]/];
  assert.doesNotMatch(plain, control);
  const script = `ginkgo() { printf '%s\\n' "$@"; }; ${plain.match(/rerun +(.*)/)[1]}; ls`;
  const [recursive, focus, ...files] = execFileSync("sh", ["-c", script], { cwd: world.folder, encoding: "utf8" }).split("\n");
  assert.equal(recursive, "-r");
  assert.match(`Shop ${(await world.report(args)).failures[0].name}`, new RegExp(focus.replace("--focus=", "")));
  assert.ok(!files.includes("harm"));
});

/** The verdict and marks of the last of these builds, each of which maps its files' names to their text. */
async function historyOf(job, builds) {
  builds.forEach((files, id) => Object.entries(files).forEach(([name, text]) => world.file(`${job}/${id}/${name}`, text)));
  const { failures } = await world.report(["--offline", "--history", "5", `${world.folder}/${job}/${builds.length - 1}`]);
  return [failures[0].history.verdict, ...failures[0].history.marks];
}

test("history counts no skipped test as passed, and reads the log of a job that also writes JUnit", async () => {
  const build = (verdict) => ({
    "build-log.txt": `=== RUN   TestRoll\n--- ${verdict}: TestRoll (0.00s)\n${verdict === "FAIL" ? "FAIL" : "ok  "}\tshop/cart\t0.1s\n`,
    "artifacts/junit_lint.xml": junit({ Lint: null }),
  });
  assert.deepEqual(await historyOf("with-junit", ["PASS", "FAIL", "FAIL"].map(build)), ["regressed", "failed", "passed"]);
  const logs = ["SKIP", "FAIL", "FAIL", "FAIL"].map((verdict) => ({ "build-log.txt": build(verdict)["build-log.txt"] }));
  assert.deepEqual(await historyOf("skipped", logs), ["always-failing", "failed", "failed", "not-run"]);
});

test("a name that is masked keeps its history", async () => {
  const builds = [null, "stuck", "stuck"].map((message) => ({ "junit.xml": junit({ "TestLogin/token=Zx9q8Lm4": message }) }));
  assert.deepEqual(await historyOf("masked", builds), ["regressed", "failed", "passed"]);
});

test("what could not be read of a job or a build is named", async () => {
  const url = putBuild(world.storage, "logs/logs/patchy/1", { tests: { Cart: "stuck" }, files: { "artifacts/dump.xml": Buffer.alloc(11 << 20) } });
  assert.match((await world.report([url])).warnings.join(), /^artifacts.dump.xml was not read for failures/);
  putBuild(world.storage, "logs/logs/patchy/2", { tests: { Cart: "stuck" } });
  world.storage.intercept = ({ searchParams }, response) => searchParams.get("prefix") === "logs/patchy/1/" && response.writeHead(400).end();
  assert.match((await world.report(["gs://logs/logs/patchy"])).warnings.join(), /^patchy: Build 1: .*status 400/);
  world.storage.intercept = undefined;
});

test("a file of many chunks is read whole and in order", async () => {
  const lines = Array.from({ length: 600_000 }, (_, at) => (at % 200_000 === 199_999 ? `--- FAIL: Test${at + 1} (0.00s)` : `line ${at + 1}`));
  const { failures } = await world.report(["--offline", world.file("long.log", lines.join("\n"))]);
  assert.deepEqual(failures.map(({ name, occurrences }) => `${name} ${occurrences[0].line}`).sort(), ["Test200000 200000", "Test400000 400000", "Test600000 600000"]);
});
