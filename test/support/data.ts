import { readFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom } from "../../apps/bench/src/random.js";

/** The folder of outside data. Suites that need it use `describe.skipIf(!dataDir)`. */
export const dataDir = process.env.TILECONV_DATA;

export const dataPath = (...parts: string[]) => join(dataDir ?? "", ...parts);

/** The records of a JSON Lines file in the data folder; none without the folder. */
export function readJsonLines(file: string) {
  if (!dataDir) return [];
  const lines = readFileSync(dataPath(file), "utf8").split("\n");
  return lines.filter((line) => line.trim() !== "").map((line) => JSON.parse(line));
}

/** Each line of conv-cases.jsonl as `params` and the `options` that apply on a chip. */
export function convCases() {
  return readJsonLines("conv-cases.jsonl").map(({ tiles, partialsType, method, serialSplit, ...params }) => ({
    name: params.name,
    params,
    options: {
      target: params.inputType === "quarter" ? "ipu21" : "ipu2",
      tiles,
      partialsType,
      constraints: { method, serialSplit },
    },
  }));
}

/** Each line of reference-cycles.jsonl, with its `params` set apart. */
export function referenceLayers() {
  return readJsonLines("reference-cycles.jsonl").map(({ workload, forwardMacs, mk1, mk2, ...params }) => ({
    name: params.name,
    params,
    workload,
    forwardMacs,
    mk1,
    mk2,
  }));
}

const sizeOf = (shape: number | readonly number[]) => [shape].flat().reduce((a, b) => a * b, 1);

/** Uniform in [−1, 1), for a length or a shape. */
export function randomFloats(shape: number | readonly number[], seed: number) {
  const random = seededRandom(seed);
  return new Float32Array(sizeOf(shape)).map(() => 2 * random() - 1);
}

/** Whole numbers from −most to most, whose sums are exact. */
export function randomIntegers(shape: number | readonly number[], seed: number, most = 2) {
  const random = seededRandom(seed);
  return new Float32Array(sizeOf(shape)).map(() => Math.floor(random() * (2 * most + 1)) - most);
}
