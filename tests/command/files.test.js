// No local file is skipped in silence.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { services } from "../support/world.js";

const RED = "--- FAIL: TestCart (0.00s)\n    cart_test.go:3: no wheels\nFAIL\nFAIL\tshop/cart\t0.1s\n";
const GREEN = "ok  \tshop/till\t0.1s\n";

function filesTest(name, run) {
  test(name, async (context) => {
    const world = await services();
    context.after(() => world.close());
    await run({ ...world, offline: (...paths) => world.report(["--offline", ...paths]) });
  });
}

filesTest("a symlinked log in a folder is read", async ({ file, folder, offline }) => {
  file("run/till.log", GREEN);
  symlinkSync(file("elsewhere.log", RED), join(folder, "run/cart.log"));
  assert.equal((await offline(join(folder, "run"))).failures[0].name, "TestCart");
});

filesTest("an artifact that is named on the command line is read", async ({ file, offline }) => {
  const report = await offline(file("run/build-log.txt", GREEN), file("run/artifacts/unit.log", RED));
  assert.equal(report.failures[0].name, "TestCart");
});

filesTest("an XML file is read in its declared encoding", async ({ file, offline }) => {
  const xml = '<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase name="Größe"><failure/></testcase></testsuite>';
  assert.equal((await offline(file("junit.xml", Buffer.from(xml, "latin1")))).failures[0].name, "Größe");
});

filesTest("a file that is not read is named, and keeps the run from passing", async ({ file, offline }) => {
  for (const [name, bytes, cause] of [
    ["log.xz", Buffer.from([0xfd, 0x37, 0x7a, 0x58, 0x5a, 0, 0, 4]), /xz/],
    ["log.bz2", gzipSync("BZh91AY&SY\0\x01\x02"), /bzip2/],
    ["results.xml", '<?xml version="1.0"?><assemblies><assembly failed="1"/></assemblies>', /xUnit\.net/],
  ]) {
    const report = await offline(file("till.log", GREEN), file(name, bytes));
    assert.equal(report.result, "unknown", name);
    assert.match(report.gaps[0].error.message, cause);
  }
});
