// Seeded, made-up inputs. They are written once, under target/bench.

import { execFileSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tests/support/serve.js";

export const FOLDER = join(ROOT, "target/bench");
export const LAST_LINE = "the last line";

let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const pick = (list) => list[random(list.length)];
const suffix = (length) => Array.from({ length }, () => pick("bcdfghjklmnpqrstvwxz2456789")).join("");
const SYLLABLES = "ba co de fi gu ka le mo ni pu ra se ti vo wu ze".split(" ");
const word = (variety = 4096) => random(variety).toString(16).padStart(3, "0").replace(/./g, (digit) => SYLLABLES[parseInt(digit, 16)]);
const words = (count, variety) => Array.from({ length: count }, () => word(variety)).join(" ");
const clock = () => `10:${10 + random(50)}:${10 + random(50)}.${100000 + random(900000)}`;
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");

export function chatter() {
  const [space, pod] = [`${word(16)}-${1000 + random(9000)}`, `${word(16)}-${suffix(9)}-${suffix(5)}`];
  const status = random(400) ? 200 : 404;
  return pick([
    () => `I0102 ${clock()}   12219 round_trippers.go:553] GET https://10.0.0.1:6443/api/v1/namespaces/${space}/pods/${pod} ${status} OK in ${random(300)} milliseconds`,
    () => `I0102 ${clock()}   12219 wait.go:91] Pod "${pod}" in namespace "${space}": Phase="Pending", Reason="", readiness=false. Elapsed: ${random(9999)}ms`,
    () => `I0102 ${clock()}   12219 sync.go:212] "Finished syncing ${words(4)}" object="${space}/${pod}" duration="${random(999)}ms" attempt=${random(9)}`,
    () => `W0102 ${clock()}   12219 reflector.go:539] watch of *v1.Pod in ${space} ended with: too old resource version: ${random(1e6)} (${random(1e6)})`,
  ])();
}

export function message() {
  return pick([
    () => `Unexpected error:\n    <*errors.errorString | 0xc000${random(1e6)}>: \n    waiting for pod "${word()}-${suffix(5)}": ${words(5, 6)}\n    {\n        s: "${words(5)}",\n    }\noccurred`,
    () => `${words(3, 10)}\nExpected\n    <int>: ${random(99)}\nto equal\n    <int>: ${random(99)}`,
    () => `Get "https://10.0.${random(255)}.1:6443/api/v1/${word()}": dial tcp 10.0.0.${random(255)}:6443: connect: connection refused`,
    () => `${words(4)} in namespace ${word()}-${random(9999)}: ${words(9)}`,
  ])();
}

const specName = (id) => `[sig-${word(12)}] ${words(2, 40)} should ${words(5)} ${id}`;
const indent = (text, by) => text.replace(/^/gm, by);
const escape = (text) => text.replace(/[<>&"\n]/g, (character) => `&#${character.charCodeAt(0)};`);
const goEvent = (Action, Test, Output) => `${JSON.stringify({ Time: "2027-01-02T10:00:00.123456789Z", Action, Package: "example.com/fleet/pkg", Test, Output })}\n`;

/** For a runner that prints a section for each failure, amid its tests' output. */
const sectioned = (section) => ({ test: (id, fails, lines) => repeat(lines, () => `${chatter()}\n`) + (fails ? section(id, message()) : "") });

/** Plain logs are pure ASCII, which the peers load fastest, so Ginkgo has the bullets that it prints on Windows.
 * Each format's text for one test with `lines` lines of output, and what stands before and after all tests. */
export const FORMATS = {
  Ginkgo: {
    head: "Running Suite: Fleet - /src/e2e\n",
    test(id, fails, lines) {
      const header = `${specName(id)}\n/src/e2e/${word(30)}.go:${random(500)}\n`;
      const output = `  STEP: ${words(4)} @ 01/02/27 10:00:00.000\n${repeat(lines, () => `  ${chatter()}\n`)}`;
      const verdict = fails ? `+ [FAILED] [1.000 seconds]\n${header}\n${indent(`[FAILED] ${message()}`, "  ")}\n  In [It] at: /src/e2e/a.go:${random(500)}\n` : "+ [1.000 seconds]\n";
      return `${"-".repeat(30)}\n${header}${output}${verdict}`;
    },
    tail: `${"-".repeat(30)}\nRan 9 of 9 Specs in 1.000 seconds\nFAIL! -- 0 Passed | 9 Failed\n`,
  },
  "go test -v": {
    test: (id, fails, lines) =>
      `=== RUN   Test${id}\n${repeat(lines, () => `${chatter()}\n`)}${fails ? `    a_test.go:${random(500)}: ${indent(message(), "        ").trim()}\n` : ""}--- ${fails ? "FAIL" : "PASS"}: Test${id} (0.10s)\n`,
    tail: "FAIL\nFAIL\texample.com/fleet/pkg\t1.0s\n",
  },
  "go test -json": {
    test: (id, fails, lines) =>
      goEvent("run", `Test${id}`) + FORMATS["go test -v"].test(id, fails, lines).replace(/.*\n/g, (line) => goEvent("output", `Test${id}`, line)) + goEvent(fails ? "fail" : "pass", `Test${id}`),
    tail: goEvent("fail"),
  },
  "openshift-tests": {
    test(id, fails, lines) {
      const name = specName(id);
      const failure = fails ? `fail [test/a.go:${random(500)}]: ${message()}\n` : "";
      return `started: 0/1/9 "${name}"\n\n${repeat(lines, () => `${chatter()}\n`)}${failure}\n${fails ? "failed" : "passed"}: (1s) 2027-01-02T10:00:00 "${name}"\n\n`;
    },
  },
  JUnit: {
    head: '<?xml version="1.0"?>\n<testsuite name="Fleet">\n',
    test: (id, fails, lines) =>
      `<testcase name="${specName(id)}" time="1">${fails ? `<failure>${escape(message())}</failure>` : ""}<system-err>${escape(repeat(lines, () => `${chatter()}\n`))}</system-err></testcase>\n`,
    tail: "</testsuite>\n",
  },
  pytest: sectioned((id, said) => `____ test_${id} ____\n${indent(said, "E   ")}\n\ntests/test_a.py:9: AssertionError\n==== 1 failed in 1s ====\n`),
  unittest: sectioned((id, said) => `FAIL: test_${id} (a.A)\nTraceback (most recent call last):\n  File "a.py", line 9\nValueError: ${said}\nRan 1 test in 1s\n`),
  Jest: sectioned((id, said) => `FAIL a.test.js\n  ● a › ${id}\n${indent(said, "    ")}\n      at run (a.test.js:9:1)\nTest Suites: 1 failed\n`),
  Vitest: sectioned((id, said) => ` FAIL  a.test.ts > a > ${id}\nError: ${said}\n ❯ a.test.ts:9:1\n⎯⎯⎯\n`),
  Mocha: sectioned((id, said) => `  1 failing\n  1) a ${id}:\n     Error: ${said}\n      at run (a.js:9:1)\nnpm error code 1\n`),
  "cargo test": sectioned((id, said) => `---- a::t${id} stdout ----\nthread 'a' panicked at src/a.rs:9:1:\n${said}\nfailures:\n`),
  Maven: sectioned((id, said) => `[ERROR] a.A.t${id} -- Time elapsed: 1 s <<< FAILURE!\njava.lang.AssertionError: ${said}\n[INFO] Running a.B\n`),
  Gradle: sectioned((id, said) => `A > t${id}() FAILED\n${indent(said, "    ")}\n`),
  GoogleTest: sectioned((id, said) => `[ RUN      ] A.T${id}\na.cc:9: Failure\n${said}\n[  FAILED  ] A.T${id}\n`),
  Bazel: sectioned((id, said) => `${"=".repeat(20)} Test output for //a:t${id}:\n${said}\n${"=".repeat(80)}\n//a:t${id}  FAILED in 1s\n`),
  TAP: sectioned((id, said) => `not ok 1 a ${id}\n${indent(said, "# ")}\nok 2 b\n`),
  RSpec: sectioned((id, said) => `Failures:\n  1) a ${id}\n     Failure/Error: run\n\n${indent(said, "       ")}\nFinished in 1s\n`),
  gocheck: sectioned((id, said) => `FAIL: a_test.go:9: A.Test${id}\n${indent(said, "... ")}\nOOPS: 1 FAILED\n`),
  "make verify": sectioned((id, said) => `Verifying verify-${id}.sh\n${said}\nFAILED   verify-${id}.sh\t1s\n`),
  "go test -v, behind a learned prefix": {
    test: (id, fails, lines) => indent(FORMATS["go test -v"].test(id, fails, lines).trimEnd(), "tests-1  | ") + "\n",
    tail: "tests-1  | FAIL\texample.com/fleet/pkg\t1.0s\n",
  },
  "Any other log": { test: (id, fails, lines) => repeat(lines, () => `${chatter()}\n`) + (fails ? `error: ${message()}\n` : ""), tail: "exit status 1\n" },
};

/** Writes the pieces that `make` yields, unless the file exists. */
export function cached(name, make) {
  const path = join(FOLDER, name);
  if (!existsSync(path)) {
    mkdirSync(join(path, ".."), { recursive: true });
    seed = 1;
    const file = openSync(`${path}.part`, "w");
    for (const piece of make()) writeSync(file, piece);
    closeSync(file);
    renameSync(`${path}.part`, path);
  }
  // So that no measurement waits for the disk.
  execFileSync("cat", [path], { stdio: "ignore" });
  return path;
}

/** As GitHub Actions shows a coloured run: a time on every line, codes on most, and text beyond ASCII. */
function decorated(text) {
  const colour = (line) => (random(3) ? line.replace(/\S+/, `\x1b[3${random(8)}m$&\x1b[0m`) : line.replace(" OK ", " ✓ réussi 成功 "));
  return text.replace(/^\+/gm, "•").replace(/^.*\n/gm, (line) => `2027-01-02T${clock()}0Z ${colour(line)}`);
}

/** About `bytes` of passing tests with twenty failures among them, the last of them at the end. */
export function log(format, bytes, isDecorated = false) {
  const { head = "", test, tail = "" } = FORMATS[format];
  const dress = isDecorated ? decorated : (text) => text;
  return cached(`${format.replace(/\W+/g, "-")}-${bytes / 1e6}MB${isDecorated ? "-decorated" : ""}.log`, function* () {
    const passing = Array.from({ length: 400 }, (_, id) => Buffer.from(dress(test(`Pass${id}`, false, 20 + random(80)))));
    yield dress(head);
    for (let failure = 1, written = 0; failure <= 20; failure++) {
      while (written < (bytes * failure) / 20) {
        const piece = pick(passing);
        written += piece.length;
        yield piece;
      }
      yield dress(test(`Fail${failure}`, true, 40));
    }
    yield dress(`${tail}${format === "JUnit" ? "" : `${LAST_LINE}\n`}`);
  });
}

/** Nothing but failures, all different. */
export function dense(format, failures) {
  const { head = "", test, tail = "" } = FORMATS[format];
  return cached(`${format.replace(/\W+/g, "-")}-${failures}-failures.log`, function* () {
    yield head;
    for (let id = 0; id < failures; id++) yield test(`Fail${id}`, true, 4);
    yield tail;
  });
}

export function issues(count) {
  const issue = (number) => ({ number, state: "open", title: `[Flaky test] ${specName(number)}`, body: `${words(60)}\n\`\`\`\n${message()}\n\`\`\`\n${repeat(4, () => `${chatter()}\n`)}` });
  return cached(`${count}-issues.json`, () => [JSON.stringify(Array.from({ length: count }, (_, index) => issue(index + 1)))]);
}

/** A component's log in which one line in about ten thousand is about the pod `needle-4711/web`. */
export function componentLog(name, bytes) {
  return cached(name, function* () {
    const block = Buffer.from(repeat(10_000, () => `${chatter()}\n`));
    for (let written = 0; written < bytes; written += block.length) {
      yield block;
      yield `E0102 ${clock()}   1 pod.go:1] "Error syncing pod" pod="needle-4711/web-${suffix(5)}" podUID="0526b739-fbcb-4016-8d94-6b38c91caa56" err="no space left"\n`;
    }
  });
}
