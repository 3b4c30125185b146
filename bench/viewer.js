// Prowlight beside other viewers, on the same logs in the same run.

import { build } from "esbuild";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT, staticHost } from "../tests/support/serve.js";
import { count, goToEnd, inBrowser, open, scrollAround } from "./browser.js";
import { median, ms, ratio, table, task } from "./figures.js";
import { FOLDER, log } from "./inputs.js";

const PEERS = { "Bare read": "bare", CodeMirror: "codemirror", Monaco: "monaco", PatternFly: "patternfly" };
const SEARCHES = { literal: [" 404 ", false], "rare literal": ["Unexpected error", false], "any case": ["unexpected error", false], regex: ["pods/\\S+ 404 .* in 2\\d\\d", true], alternation: ["refused|Unexpected|panicked", true] };
const PEER_DEADLINE = 30_000;
const SIZES = (process.env.SIZES ?? "10,100,1000").split(",").map((megabytes) => megabytes * 1e6);

export async function peerHost() {
  const outdir = join(FOLDER, "peers");
  const entryPoints = Object.values(PEERS).map((name) => join(ROOT, `bench/peers/${name}.js`));
  await build({ entryPoints, outdir, bundle: true, minify: true, loader: { ".ttf": "file" }, logLevel: "error" });
  const html = (name) => `<!doctype html><meta charset=utf-8><link rel=stylesheet href=${name}.css><body><script src=${name}.js></script>`;
  return staticHost(outdir, Object.fromEntries(Object.values(PEERS).map((name) => [`${name}.html`, html(name)])));
}

function measurePeer(host, name, file, bytes) {
  return inBrowser(`${host.page}${name}.html`, async (page) => {
    await page.setInputFiles("input", file);
    const late = setTimeout(PEER_DEADLINE, undefined, { ref: false }).then(() => Promise.reject(new Error(`${name} is too slow`)));
    const shown = await Promise.race([page.evaluate(() => window.opened), late]);
    const figures = { shown, first: name === "bare" ? undefined : shown, longestTask: await page.evaluate(() => window.longestTask) };
    for (const [search, [pattern, isRegex]] of bytes <= 1e8 && ["monaco", "codemirror"].includes(name) ? Object.entries(SEARCHES) : []) {
      const timed = (search) => ((start) => (window.peer.count(...search), performance.now() - start))(performance.now());
      figures[search] = await page.evaluate(timed, [pattern, isRegex, search === "any case"]);
    }
    return figures;
  });
}

function measureProwlight(world, file) {
  return inBrowser(world.host.page, async (page) => {
    const figures = await open(page, file);
    if (!figures.verdict.startsWith("20 ")) throw new Error(`a wrong report: ${figures.verdict}`);
    figures.end = await goToEnd(page);
    await scrollAround(page, ".lines");
    for (const [search, [pattern, isRegex]] of Object.entries(SEARCHES)) {
      const { time, matches } = await count(page, pattern, isRegex);
      if (!matches) throw new Error(`no match for ${pattern}`);
      figures[search] = time;
    }
    return figures;
  });
}

export async function viewer(world) {
  for (const [bytes, isDecorated] of SIZES.flatMap((bytes) => [[bytes, false], [bytes, true]])) {
    const file = log("Ginkgo", bytes, isDecorated);
    const all = { Prowlight: await median(() => measureProwlight(world, file)) };
    for (const [label, name] of Object.entries(PEERS)) {
      all[label] = await median(() => measurePeer(world.peers, name, file, bytes), bytes > 1e8 && name !== "bare" ? 1 : 3).catch((error) => {
        console.log(`\n${label} did not open ${bytes / 1e6} MB: ${error.message.split("\n")[0]}`);
        return {};
      });
    }
    const { Prowlight: ours, "Bare read": bare, ...peers } = all;
    const best = (key) => Math.min(...Object.values(peers).map((peer) => peer[key] ?? Infinity));
    const target = (at100, at1000) => ({ 1e8: at100, 1e9: at1000 })[bytes];
    const row = (label, key, show, against) => [label, ...Object.values(all).map((figures) => (figures[key] === undefined ? "–" : show(figures[key]))), against];
    const searchRow = (key) => {
      const goal = ["literal", "regex"].includes(key) ? target(0.5, 1.3) : undefined;
      return row(`Count: ${key}`, key, ms, bytes > 1e8 ? `${ratio(ours[key], bare.shown, goal)} of the bare read` : ratio(ours[key], best(key), goal));
    };
    table(`${bytes / 1e6} MB, ${isDecorated ? "with colours, prefixes and non-ASCII text" : "plain"}`, ["", ...Object.keys(all), "Ratio to the best peer"], [
      row("Whole log ready", "shown", ms, `${ratio(ours.shown, best("shown"), target(1 / 2, 1 / 3))}; ${ratio(ours.shown, bare.shown, target(undefined, 1.5))} of the bare read`),
      row("First lines", "first", ms, ratio(ours.first, best("first"), target(1 / 4, 1))),
      row("Then to the last line", "end", ms, ""),
      row("Longest task", "longestTask", task, ""),
      row("Memory growth", "memory", (megabytes) => `${Math.round(megabytes)} MB`, ratio(ours.memory, best("memory"), target(undefined, 1 / 4))),
      ...Object.keys(SEARCHES).map(searchRow),
    ]);
  }
}
