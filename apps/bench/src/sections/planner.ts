import { readFileSync } from "node:fs";
import type { ConvParams } from "tileconv";
import type { Session } from "../session.js";
import { median } from "../statistics.js";
import { inProcess } from "../task-process.js";

const padded = (rank: number) => ({ paddingLower: Array(rank).fill(1), paddingUpper: Array(rank).fill(1) });

/** The layer that PopLibs' history says took its planner 38 s. */
const volumeLayer: ConvParams = {
  inChannels: 32,
  outChannels: 32,
  inputShape: [28, 28, 20],
  kernelShape: [3, 3, 3],
  input: padded(3),
};

const resnetLayer: ConvParams = {
  inputType: "half",
  batchSize: 4,
  inChannels: 64,
  outChannels: 64,
  inputShape: [56, 56],
  kernelShape: [3, 3],
  input: padded(2),
};

/** The training layers among Graphcore's figures, each shape once, so that no plan comes from the cache. */
function referenceLayers(path: string): { name: string; params: ConvParams }[] {
  const layers = new Map<string, { name: string; params: ConvParams }>();
  for (const line of readFileSync(path, "utf8").trim().split("\n")) {
    const { name, workload, forwardMacs: _macs, mk1: _mk1, mk2: _mk2, ...params } = JSON.parse(line);
    if (workload === "conv-training") layers.set(JSON.stringify(params), { name, params });
  }
  return [...layers.values()];
}

async function measureReferenceLayers(session: Session): Promise<void> {
  const path = session.dataFile("reference-cycles.jsonl");
  const layers = (path ? referenceLayers(path) : []).filter(({ name }) => session.settings.only.test(name));
  if (layers.length === 0) return;
  const note = `${layers.length} layers`;

  await inProcess("planner", async (tasks) => {
    const times: number[] = [];
    for (const { params } of layers) times.push(await tasks.call("plan", params));
    const worst = Math.max(...times);
    const slowest = layers[times.indexOf(worst)].name;
    session.add({ name: "Planning for ipu2, median", value: median(times), unit: "ms", goal: { atMost: 100 }, note });
    session.add({ name: "Planning for ipu2, worst", value: worst, unit: "ms", goal: { atMost: 1000 }, note: slowest });
  });

  await inProcess("planner", async (tasks) => {
    const runs = [];
    for (const { params } of layers) runs.push(await tasks.call("profile", params));
    const value = median(runs.map(({ ms }) => ms));
    const peak = Math.max(...runs.map(({ peakBytes }) => peakBytes)) / 2 ** 20;
    session.add({ name: "Profiling for ipu2, median", value, unit: "ms", goal: { atMost: 1000 }, note });
    session.add({ name: "Profiling for ipu2, peak memory", value: peak, unit: "MiB", goal: { atMost: 1024 } });
  });
}

/** How long planning, profiling and running take for all the tiles of `ipu2`, each in a fresh process. */
export async function measurePlanner(session: Session): Promise<void> {
  await session.attempt("reference layers", () => measureReferenceLayers(session));
  const planMs = await inProcess("planner", (tasks) => tasks.call("plan", volumeLayer));
  session.add({ name: "Planning a 3×3×3 layer for ipu2", value: planMs / 1000, unit: "s", goal: { atMost: 2 } });
  const runMs = await inProcess("planner", (tasks) => tasks.call("run", resnetLayer));
  session.add({
    name: "Compiling and running a 3×3 layer on ipu2",
    value: runMs / 1000,
    unit: "s",
    goal: { atMost: 5 },
  });
}
