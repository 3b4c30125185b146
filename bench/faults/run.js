// Injects faults into a real control plane, lays each run out as a build, and counts how often the command names them.
//
//   node bench/faults/run.js COMMAND FOLDER [PROGRAMS]
//
// PROGRAMS holds etcd and Kubernetes' servers. Without it, the builds already in FOLDER are scored.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { as, startCluster, until } from "./cluster.js";
import { OUTAGES, SPECS } from "./specs.js";

const [command, folder, programs] = process.argv.slice(2);
const api = as("tester");
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const stamp = () => new Date().toISOString().replace(/^..(..)-(..)-(..)T(.*)Z/, "@ $2/$3/$1 $4");

/** As a case of Ginkgo's JUnit file. A failed test's namespace is kept for the dumps. */
async function runSpec({ name, run }, hasFault) {
  const [namespace, start] = [`${name}-${1000 + Math.floor(Math.random() * 9000)}`, Date.now()];
  const output = [`> Enter [It] ${name} ${stamp()}`];
  let failure = "";
  try {
    await api("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
    await until(() => api("GET", `/api/v1/namespaces/${namespace}/serviceaccounts/default`));
    await run(namespace, hasFault);
  } catch (error) {
    failure = `<failure>[FAILED] ${escaped(error.message)}</failure>`;
    output.push(`[FAILED] in [It] - e2e.go:1 ${stamp()}`);
  }
  const seconds = (Date.now() - start) / 1000;
  output.push(`STEP: Destroying namespace "${namespace}" for this suite. ${stamp()}`);
  if (!failure) await api("DELETE", `/api/v1/namespaces/${namespace}`).catch(() => {});
  return `<testcase name="[It] ${name}" classname="e2e" time="${seconds}">${failure}<system-err>${escaped(output.join("\n"))}</system-err></testcase>`;
}

async function build(id, { faulty = [], outage }) {
  const artifacts = join(folder, String(id), "artifacts");
  const cluster = await startCluster(programs, join(artifacts, "logs"), 2 + (id % 3));
  const struck = outage && sleep(5000).then(() => outage.strike(cluster));
  const staggered = (spec, at) => sleep(at * 500).then(() => runSpec(spec, faulty.includes(spec)));
  const [cases] = await Promise.all([Promise.all(SPECS.map(staggered)), struck]);
  for (const kind of ["events", "pods", "nodes", "persistentvolumeclaims"]) {
    const list = await api("GET", `/api/v1/${kind}`).catch(() => {});
    const items = list?.items.map((item) => ({ kind: list.kind.replace("List", ""), ...item }));
    if (list) writeFileSync(join(artifacts, `${kind}.json`), JSON.stringify({ ...list, items }, null, 2));
  }
  await cluster.stop();
  writeFileSync(join(artifacts, "junit_01.xml"), `<testsuite name="e2e">\n${cases.join("\n")}\n</testsuite>`);
  writeFileSync(join(artifacts, "../finished.json"), JSON.stringify({ timestamp: Math.floor(Date.now() / 1000), passed: !cases.join().includes("<failure>") }));
  const truth = outage ? [outage] : faulty;
  writeFileSync(join(artifacts, "../.truth"), JSON.stringify(truth));
}

/** For each fault, the share of its tests whose first clue, or one of the first three, holds its evidence. */
function score(id, history) {
  const path = join(folder, id);
  const { failures } = JSON.parse(execFileSync(command, ["--offline", "--format", "json", "--history", history, path]));
  return JSON.parse(readFileSync(join(path, ".truth"))).map(({ name, evidence }) => {
    const fallen = SPECS.some((spec) => spec.name === name) ? failures.filter((failure) => failure.name === name) : failures;
    const isRight = ({ text, gist }) => evidence.some((phrase) => `${text} ${gist}`.replaceAll("\\", "").includes(phrase));
    const share = (count) => fallen.filter(({ clues }) => (evidence.length ? clues.slice(0, count).some(isRight) : !clues.length)).length / fallen.length;
    return { fault: evidence.length ? name : `${name} (no cause)`, tests: fallen.length, first: share(1), three: share(3) };
  });
}

if (programs) {
  mkdirSync(folder, { recursive: true });
  const thirds = [0, 1, 2].map((third) => ({ faulty: SPECS.filter((_, at) => at % 3 === third) }));
  for (const [at, plan] of [{}, ...thirds, ...OUTAGES.map((outage) => ({ outage }))].entries()) await build(100 + at, plan);
}
for (const history of ["20", "0"]) {
  console.log(history === "0" ? "Without a passing build" : "With a passing build");
  console.table(readdirSync(folder).flatMap((id) => score(id, history)));
}
