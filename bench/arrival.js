// The ways in which a log really arrives: by a link to a cold page, as a long download, or gzipped.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { inBrowser, open } from "./browser.js";
import { median, ms, ratio, table, task } from "./figures.js";
import { cached, log } from "./inputs.js";

const ROUND_TRIP = 40;

/** From the start of the navigation until something is painted. */
function visit(url, selector) {
  return inBrowser("about:blank", async (page) => {
    await page.goto(url, { waitUntil: "commit" });
    return { time: await page.evaluate((selector) => window.when(() => document.querySelector(selector)).then(window.painted).then(() => performance.now()), selector) };
  });
}

async function coldLink({ host, peers }, delay) {
  host.overrides["small.log"] = readFileSync(log("Ginkgo", 5e6));
  peers.overrides["small.log"] = host.overrides["small.log"];
  host.delay = peers.delay = delay;
  const ours = await median(() => visit(`${host.page}?url=${host.page}small.log`, "main[aria-busy=false] article"));
  const theirs = await median(() => visit(`${peers.page}split.html?small.log`, "pre"));
  host.delay = peers.delay = 0;
  return [`A first visit to a link to 5 MB, ${delay} ms a request`, ms(ours.time), "", ms(theirs.time), "A page that fetches and splits it", ratio(ours.time, theirs.time, 2), task(ours.longestTask)];
}

async function beside(world, label, input, reference, goal) {
  const bare = async (page) => {
    if (input.includes("://")) return { time: await page.evaluate((url) => window.peer.timeFetch(url), input.replace(world.host.url, world.peers.url)) };
    await page.setInputFiles("input", input);
    return { time: await page.evaluate(() => window.opened) };
  };
  const ours = await median(() => inBrowser(world.host.page, (page) => open(page, input, "20 ")));
  const { time } = await median(() => inBrowser(`${world.peers.page}bare.html`, bare));
  return [label, ms(ours.shown), ms(ours.firstCard), ms(time), reference, ratio(ours.shown, time, goal), task(ours.longestTask)];
}

export async function arrival(world) {
  const large = log("Ginkgo", 3e8);
  const packed = cached("Ginkgo-300MB.log.gz", () => [execFileSync("gzip", ["-c", large], { maxBuffer: 1e9 })]);
  world.host.overrides["large.log"] = world.peers.overrides["large.log"] = readFileSync(large);
  table("How a log arrives", ["Case", "All cards", "First card", "Reference", "", "Ratio", "Longest task"], [
    await coldLink(world, 0),
    await coldLink(world, ROUND_TRIP),
    await beside(world, "300 MB by link", `${world.host.page}large.log`, "A bare read of the reply", 1.3),
    await beside(world, "300 MB, gzipped", packed, "DecompressionStream alone", 1.2),
  ]);
  world.host.overrides["large.log"] = world.peers.overrides["large.log"] = undefined;
}
