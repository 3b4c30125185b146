import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { firefox } from "playwright-core";
import { caseText, CAUSE, putJob } from "../support/builds.js";
import { actions, services } from "../support/world.js";

// Everything but loopback goes to a proxy that is not there, so that Firefox's own services are not called.
const firefoxUserPrefs = { "network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": 9, "network.proxy.socks5_remote_dns": true, "network.proxy.failover_direct": false };

test("the main flows pass in Firefox", async (context) => {
  const world = await services();
  // Playwright is held at 1.64: later ones need `emulation.setMediaFeaturesOverride`, which Firefox 157 lacks.
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX, firefoxUserPrefs });
  context.after(() => browser.close().then(world.close));
  const page = await browser.newPage();
  const { open, choose, verdict, expand, home, settled } = actions(page, world);

  await open(putJob(world.storage).at(-1));
  await page.getByRole("heading", { name: "2 of 7 tests failed: 1 older regression, 1 known flake" }).waitFor();
  const van = await expand("Van");
  await van.locator(".clues").getByText(CAUSE).waitFor();
  await van.getByText("failing for 3 builds in a row").waitFor();

  const long = `${"a line of a long log\n".repeat(1_000_000)}${caseText("go-test-parallel.log")}`;
  await choose(world.file("long.gz", gzipSync(long)));
  assert.equal(await verdict(), "1 of 3 tests failed: data race in hands.clap");
  await page.getByRole("button", { name: "Show in log" }).click();
  await page.locator(".marked [data-line='1000020']").waitFor();
  await page.getByLabel("Search the log").fill("data race");
  await page.locator(".marked [data-line='1000014']").waitFor();

  await home();
  await page.getByText("Type or paste text").click();
  await page.getByLabel("Log text").fill(caseText("openshift-pasted.log"));
  await page.getByRole("button", { name: "Read this text" }).click();
  await settled();
  assert.equal(await verdict(), "2 tests failed alike: error waiting for cart … to stop rolling");
});
