// The release build on a static host, the stand-ins behind it, and a browser in front.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { gcs } from "./gcs.js";
import { github } from "./github.js";
import { ROOT, staticHost } from "./serve.js";
import { testgrid } from "./testgrid.js";

export const COMMAND = process.env.PROWLIGHT ?? join(ROOT, "target/release/prowlight");

/** Nothing but loopback resolves, so no test can reach a real service. */
export const LAUNCH = {
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
};

export const launch = () => chromium.launch(LAUNCH);

export async function services(site = {}) {
  const [storage, api, grid] = [await gcs(), await github(), await testgrid()];
  const endpoints = { storage: storage.url, github: api.url, sippy: api.url, testgrid: grid.url };
  const settings = JSON.stringify({ endpoints, hosts: { "prow.example.com": { bucket: "logs" }, "testgrid.example.com": { bucket: "logs" } }, ...site });
  const host = await staticHost(join(ROOT, "dist"), { "site.json": settings });
  const folder = mkdtempSync(join(tmpdir(), "prowlight-"));
  const world = {
    storage,
    api,
    grid,
    host,
    folder,
    /** Writes a file, and gives its path. */
    file(name, content) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    },
    /** Runs the command against the stand-ins. */
    run(args, { input = "", env = {} } = {}) {
      const options = { env: { PATH: process.env.PATH, ...env }, maxBuffer: 1 << 30 };
      return new Promise((resolve) => {
        const all = ["--site", world.file("site.json", settings), ...args];
        const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr });
        execFile(COMMAND, all, options, done).stdin.on("error", () => {}).end(input);
      });
    },
    report: async (args, options) => JSON.parse((await world.run(["--format", "json", ...args], options)).stdout),
    close() {
      [storage, api, grid, host].forEach((server) => server.close());
      rmSync(folder, { recursive: true });
      assert.deepEqual([...new Set([...storage.departures, ...api.departures])], []);
    },
  };
  return world;
}

/** Services and a fresh page for one test, which fails on any error or policy violation in the page. */
export async function visit(test, browser, { site, expectErrors, ...options } = {}) {
  const world = await services(site);
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  const page = await context.newPage();
  const errors = [];
  page.setDefaultTimeout(Number(process.env.TIMEOUT ?? 30_000));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content Security Policy|panicked/.test(message.text()) && errors.push(message.text()));
  test.after(async () => {
    await context.close();
    world.close();
    if (errors.length && !expectErrors) throw new Error(errors.join("\n"));
  });
  return Object.assign(world, { page }, actions(page, world));
}

export function actions(page, world) {
  const settled = () => page.locator("main[aria-busy=false]:not(:has(.start))").waitFor();
  return {
    settled,
    home: () => page.goto(world.host.page).then(() => page.locator(".start").waitFor()),
    async open(url, fragment = "") {
      await page.goto(`${world.host.page}?url=${encodeURIComponent(url)}${fragment}`);
      await settled();
    },
    async choose(...paths) {
      if (!page.url().startsWith(world.host.page)) await page.goto(world.host.page);
      await page.locator("input[type=file]").setInputFiles(paths);
      await settled();
    },
    verdict: () => page.locator("h1").textContent(),
    card: (name) => page.locator("article").filter({ has: page.locator(".name", { hasText: name }) }),
    async expand(name) {
      const card = page.locator("article").filter({ has: page.locator(".name", { hasText: name }) });
      const folded = page.locator(".group > details:not([open])").filter({ has: card });
      await card.first().waitFor({ state: "attached" });
      if (await folded.count()) await folded.locator("> summary").click();
      if (!(await card.locator("> details[open]").count())) await card.locator("> details > summary").click();
      return card;
    },
    /** The button of a card's Copy menu. */
    async copyChoice(card, name) {
      await card.getByRole("button", { name: "Copy", exact: true }).click();
      return card.getByRole("button", { name });
    },
    async copied(button) {
      await page.evaluate(() => navigator.clipboard.writeText(""));
      await button.click();
      for (;;) {
        const text = await page.evaluate(() => navigator.clipboard.readText());
        if (text) return text;
        await page.locator(".toast:not(:empty)").waitFor();
      }
    },
  };
}
