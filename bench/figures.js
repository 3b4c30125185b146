// Medians and tables.

import { spawnSync } from "node:child_process";

const RUNS = Number(process.env.RUNS ?? 3);

/** For each figure that `measure` gives, its median over the runs. */
export async function median(measure, runs = RUNS) {
  const all = [];
  while (all.length < Math.min(runs, RUNS)) all.push(await measure());
  const middle = (key) => all.map((figures) => figures[key]).sort((a, b) => a - b)[all.length >> 1];
  return Object.fromEntries(Object.keys(all[0]).map((key) => [key, middle(key)]));
}

export async function timeCommand(command, args) {
  const run = () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(command, args, { maxBuffer: 1 << 30 });
    if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
    return { time: performance.now() - start };
  };
  return (await median(run)).time;
}

export const ms = (time) => (time === undefined ? "–" : `${Math.round(time).toLocaleString("en")} ms`);
export const task = (time) => (time ? ms(time) : "< 50 ms");
export const ratio = (ours, theirs, target) => `${(ours / theirs).toFixed(2)}${target ? ` (${ours / theirs <= target ? "met" : "missed"}: ${target.toFixed(2)})` : ""}`;

export function table(title, head, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log([`\n### ${title}\n`, line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n"));
}
