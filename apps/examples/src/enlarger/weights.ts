import { readFileSync } from "node:fs";
import { type LayerWeights, parseWeights } from "./parse-weights.js";

/** Reads the four-fold model of `@upscalerjs/esrgan-medium`. */
export function readWeights(): (layer: string) => LayerWeights {
  // The package exports only its TensorFlow.js wrapper, so its files are reached through this app's node_modules.
  const folder = new URL("../../node_modules/@upscalerjs/esrgan-medium/models/x4/", import.meta.url);
  const manifest = JSON.parse(readFileSync(new URL("model.json", folder), "utf8"));
  return parseWeights(manifest, Uint8Array.from(readFileSync(new URL("group1-shard1of1.bin", folder))).buffer);
}
