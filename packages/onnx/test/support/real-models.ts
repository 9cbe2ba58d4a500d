import { readFileSync } from "node:fs";
import { openModel } from "@tileconv/onnx";
import { withRandomWeights } from "../../../../apps/bench/src/random-weights.js";
import { dataPath } from "../../../../test/support/data.js";
import { runOnnxruntime } from "../../../../test/support/peers.js";
import { backends, expectClose, largestFinite, runModel } from "./compare.js";
import { pictureTensor } from "./signals.js";

export const CENTRED = { mean: 127.5, scale: 127.5 };

export const pretrained = (name) => readFileSync(dataPath("models", `${name}.onnx`));
export const photo = (name, shape, scaling?) => pictureTensor(dataPath("images", `${name}.png`), shape, scaling);
export const topology = (name) => withRandomWeights(readFileSync(dataPath("onnx-topologies", `light_${name}.onnx`)));
export const largestAt = (data) => data.reduce((best, value, index) => (value > data[best] ? index : best), 0);

/**
 * Runs a model of one input on every back end, and holds each output to onnxruntime's: the largest difference is
 * within `tolerance` of the largest value, or 1e-6. Returns the last outputs.
 */
export async function expectModelLikePeer(
  bytes,
  input,
  { tolerance = 1e-3, variants = backends.map((backend) => ({ backend })) } = {},
) {
  const file = openModel(bytes);
  const [{ name }] = file.inputs;
  const expected = await runOnnxruntime(bytes, { [name]: input });
  let actual = {};
  for (const options of variants) {
    actual = await runModel(file, { [name]: input }, { ...options, shapes: { [name]: input.shape } });
    for (const [output, want] of Object.entries(expected)) {
      const atol = Math.max(tolerance * largestFinite(want.data), 1e-6);
      expectClose(actual[output], want, { atol }, `${output} with ${JSON.stringify(options)}`);
    }
  }
  return Object.values(actual);
}
