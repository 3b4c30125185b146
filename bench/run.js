// ./dev bench [PART...]   RUNS and SIZES (in MB) in the environment make it shorter.

import { mkdirSync } from "node:fs";
import { services } from "../tests/support/world.js";
import { arrival } from "./arrival.js";
import * as features from "./features.js";
import { FOLDER } from "./inputs.js";
import * as surveys from "./surveys.js";
import { peerHost, viewer } from "./viewer.js";

const parts = { arrival, viewer, ...features, ...surveys };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
if (!wanted.every((name) => name in parts)) throw new Error(`The parts are: ${Object.keys(parts).join(", ")}`);

mkdirSync(FOLDER, { recursive: true });
const world = Object.assign(await services(), { peers: await peerHost() });
for (const name of wanted) await parts[name](world);
world.peers.close();
world.close();
