// Prowlight beside other viewers, on the same logs in the same run.

import { build } from "esbuild";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT, staticHost } from "../tests/support/serve.js";
import { count, goToEnd, inBrowser, open, scrollAround } from "./browser.js";
import { median, ms, ratio, table, task } from "./figures.js";
import { FOLDER, log } from "./inputs.js";

const PEERS = { "Bare read": "bare", CodeMirror: "codemirror", Monaco: "monaco", PatternFly: "patternfly" };
/** The first comes at once, and the others after a pause in which Prowlight has prepared for them. None matches a line twice. */
const SEARCHES = {
  "a rare word, at once": ["errorString", false],
  "a rare word": ["Unexpected error", false],
  "a common word": [" 404 ", false],
  "any case": ["unexpected error", false],
  regex: ["pods/\\S+ 404 .* in 2\\d\\d", true],
  alternation: ["refused|Unexpected|panicked", true],
};
const PREPARATION_BYTES_A_MILLISECOND = 2e5;
const PEER_DEADLINE = 60_000;
const SIZES = (process.env.SIZES ?? "10,100,1000").split(",").map((megabytes) => megabytes * 1e6);

export async function peerHost() {
  const outdir = join(FOLDER, "peers");
  const pages = [...Object.values(PEERS), "split"];
  const entryPoints = pages.map((name) => join(ROOT, `bench/peers/${name}.js`));
  await build({ entryPoints, outdir, bundle: true, minify: true, loader: { ".ttf": "file" }, logLevel: "error" });
  const html = (name) => `<!doctype html><meta charset=utf-8>${name === "monaco" ? "<link rel=stylesheet href=monaco.css>" : ""}<body><script src=${name}.js></script>`;
  return staticHost(outdir, Object.fromEntries(pages.map((name) => [`${name}.html`, html(name)])));
}

function measurePeer(host, name, file, bytes, pause) {
  const canSearch = name === "monaco" || (name === "codemirror" && bytes <= 1e8);
  const measure = async (page) => {
    await page.setInputFiles("input", file);
    const late = setTimeout(PEER_DEADLINE, undefined, { ref: false }).then(() => Promise.reject(new Error(`${name} is too slow`)));
    const shown = await Promise.race([page.evaluate(() => window.opened), late]);
    const figures = { shown, atEnd: shown, first: shown, longestTask: await page.evaluate(() => window.longestTask) };
    for (const [search, [pattern, isRegex]] of canSearch && pause !== 0 ? Object.entries(SEARCHES) : []) {
      const timed = (search) => ((start) => [window.peer.count(...search), performance.now() - start])(performance.now());
      [figures[`${search} found`], figures[search]] = await page.evaluate(timed, [pattern, isRegex, search === "any case"]);
    }
    return figures;
  };
  return inBrowser(`${host.page}${name}.html`, measure, pause);
}

function measureProwlight(world, file, bytes) {
  return inBrowser(world.host.page, async (page) => {
    const figures = await open(page, file, "20 ");
    figures.atEnd = figures.shown + (await goToEnd(page));
    for (const [at, [search, [pattern, isRegex]]] of Object.entries(SEARCHES).entries()) {
      if (at === 1) await scrollAround(page, ".lines").then(() => setTimeout(bytes / PREPARATION_BYTES_A_MILLISECOND));
      ({ time: figures[search], matches: figures[`${search} found`] } = await count(page, pattern, isRegex, at > 0));
    }
    return figures;
  });
}

export async function viewer(world) {
  for (const [bytes, isDecorated] of SIZES.flatMap((bytes) => [[bytes, false], [bytes, true]])) {
    const file = log("Ginkgo", bytes, isDecorated);
    const cold = (await median(() => inBrowser(world.host.page, (page) => open(page, file), 0))).shown;
    const all = { Prowlight: { ...(await median(() => measureProwlight(world, file, bytes))), cold } };
    for (const [label, name] of Object.entries(PEERS)) {
      const measure = (pause) => median(() => measurePeer(world.peers, name, file, bytes, pause), bytes > 1e8 && name !== "bare" ? 1 : undefined);
      const both = async () => ({ ...(await measure()), cold: bytes > 1e8 ? undefined : (await measure(0)).shown });
      all[label] = await both().catch((error) => {
        console.log(`\n${label} did not open ${bytes / 1e6} MB: ${error.message.split("\n")[0]}`);
        return {};
      });
    }
    const { Prowlight: ours, "Bare read": bare, ...peers } = all;
    for (const [peer, key] of Object.keys(peers).flatMap((peer) => Object.keys(SEARCHES).map((search) => [peer, `${search} found`]))) {
      if ((peers[peer][key] ?? ours[key]) !== ours[key]) throw new Error(`${key} ${ours[key]} lines, and ${peers[peer][key]} in ${peer}`);
    }
    const best = (key) => Math.min(...Object.values(peers).map((peer) => peer[key] ?? Infinity));
    const goal = (at10, at100, at1000) => ({ 1e7: at10, 1e8: at100, 1e9: at1000 })[bytes];
    const row = (label, key, show, against) => [label, ...Object.values(all).map((figures) => (figures[key] === undefined ? "–" : show(figures[key]))), against];
    const ofBare = (key, goal) => `${ratio(ours[key], bare.shown, goal)} of the bare read`;
    const searchRow = (key) => {
      const [ofPeer, ofRead] = key === "a rare word" ? [goal(undefined, 1), goal(undefined, undefined, 0.2)] : [];
      return row(`Count: ${key}`, key, ms, `${ratio(ours[key], best(key), ofPeer)}; ${ofBare(key, ofRead)}`);
    };
    table(`${bytes / 1e6} MB, ${isDecorated ? "with colours, prefixes and non-ASCII text" : "plain"}`, ["", ...Object.keys(all), "Ratio to the best peer"], [
      row("Ready, warm", "shown", ms, `${ratio(ours.shown, best("shown"), goal(0.8, 0.5))}; ${ofBare("shown", goal(undefined, undefined, 1.3))}`),
      row("Ready, cold", "cold", ms, bytes > 1e8 ? ofBare("cold") : ratio(ours.cold, best("cold"))),
      row("Ready, and at the last line", "atEnd", ms, ratio(ours.atEnd, best("atEnd"))),
      row("First lines", "first", ms, ratio(ours.first, best("first"))),
      row("Longest task", "longestTask", task, ""),
      row("Memory over an empty tab", "memory", (megabytes) => `${Math.round(megabytes)} MB`, ratio(ours.memory, best("memory"), goal(undefined, undefined, 1 / 4))),
      ...Object.keys(SEARCHES).map(searchRow),
    ]);
  }
}
