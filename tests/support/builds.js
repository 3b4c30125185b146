// Made-up builds for the storage stand-in.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT } from "./serve.js";

export const casePath = (name) => join(ROOT, "tests/cases", name);
export const caseText = (name) => readFileSync(casePath(name), "utf8");

const escape = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** `tests` maps each name to its failure's message, or to null for a pass. */
export function junit(tests, output = "") {
  const failure = (message) => (message === null ? "" : `<failure>${escape(message)}</failure><system-err>${escape(output)}</system-err>`);
  const cases = Object.entries(tests).map(([name, message]) => `<testcase classname="Shop" name="${escape(name)}" time="2">${failure(message)}</testcase>`);
  return `<testsuite>${cases.join("\n")}</testsuite>`;
}

/** A snowflake ID, a number of hours after the first. */
export const buildId = (hours) => String(2139000000000000000n + (BigInt(Math.round(hours * 3_600_000)) << 22n));
export const commit = (hours) => String(hours).padStart(2, "0").repeat(20);

export function putBuild(storage, folder, { tests, hours = 0, pull, files = {}, result, base = hours, push = hours, annotations }) {
  const failed = Object.values(tests ?? {}).some((message) => message !== null);
  const refs = { org: "acme", repo: "fleet", base_sha: commit(base), pulls: pull && [{ number: pull, sha: commit(push) }] };
  const all = {
    "started.json": JSON.stringify({ timestamp: 1798884000 + hours * 3600 }),
    "finished.json": JSON.stringify({ timestamp: 1798884090 + hours * 3600, result: result ?? (failed ? "FAILURE" : "SUCCESS"), revision: pull ? commit(push) : "main" }),
    "prowjob.json": JSON.stringify({ metadata: { annotations }, spec: { job: folder.split("/").at(-2), refs }, status: {} }),
    "build-log.txt": { gzip: gzipSync("setting up\nrunning the tests\ndone\n") },
    ...(tests && { "artifacts/e2e/junit_01.xml": junit(tests, 'STEP: Creating namespace "van-4817" @ 01/02/27 10:00:00.000') }),
    ...files,
  };
  for (const [name, body] of Object.entries(all)) if (body !== undefined) storage.objects.set(`${folder}/${name}`, body);
  return `gs://${folder}`;
}

export const REGRESSED = "[It] Van should unload its crates at the back door";
export const FLAKY = "[It] Cart should roll over a high kerb";
export const CAUSE = "no ramp named loading-bay was found";

/** A job in which one test regresses at hour 4, another flakes, hour 3 never ran a test, and hour 5 is an outage. */
export function putJob(storage) {
  const others = (message) => Object.fromEntries([1, 2, 3, 4, 5].map((till) => [`[It] Till ${till} should beep`, message]));
  const [refused, stuck, waited] = ["dial tcp 10.0.0.1:443: connect: connection refused", "the front castor is jammed against the gutter", "timed out waiting for the condition\nIn [It] at: /go/src/github.com/acme/fleet/e2e/van.go:60"];
  const runs = [
    { [REGRESSED]: null, [FLAKY]: stuck },
    { [REGRESSED]: null, [FLAKY]: null },
    { [REGRESSED]: null, [FLAKY]: null },
    undefined,
    { [REGRESSED]: waited, [FLAKY]: null },
    { [REGRESSED]: waited, [FLAKY]: refused, ...others(refused) },
    { [REGRESSED]: waited, [FLAKY]: stuck },
  ];
  const log = (isRed) =>
    `I0102 10:00:00.500000 1 van.go:1] "Syncing" van="van-4817/white"\n` +
    (isRed ? `E0102 10:00:01.000000 1 van.go:2] "Sync failed" van="van-4817/white" err="${CAUSE}"\n` : "");
  storage.objects.set("logs/logs/shop/latest-build.txt", buildId(runs.length - 1));
  return runs.map((tests, hours) =>
    putBuild(storage, `logs/logs/shop/${buildId(hours)}`, {
      hours,
      tests: tests && { ...others(null), ...tests },
      result: tests ? undefined : "error",
      // Prow drops the suffix of a gzip file, and gives it no content encoding.
      files: { "artifacts/node/manager#1.log": gzipSync(log(tests?.[REGRESSED])) },
    }),
  );
}
