import { readFileSync } from "node:fs";
import { relativeError } from "@tileconv/conv";
import { compileNetwork } from "@tileconv/nn";
import { describe, expect, test } from "vitest";
import { hasPeers } from "../../../test/support/peers.js";
import { requirePeer } from "../../bench/src/peers.js";
import { seededRandom, uniform } from "../../bench/src/random.js";
import { enlargerNetwork } from "../src/enlarger/network.js";
import { readWeights } from "../src/enlarger/weights.js";

/** Runs the package's own description of its layers on TensorFlow.js. */
async function runKerasModel({ data, shape }) {
  const tf = requirePeer("@tensorflow/tfjs-core");
  requirePeer("@tensorflow/tfjs-backend-wasm");
  await tf.setBackend("wasm");
  const read = (file) =>
    readFileSync(new URL(`../node_modules/@upscalerjs/esrgan-medium/models/x4/${file}`, import.meta.url));
  const { modelTopology, weightsManifest } = JSON.parse(read("model.json"));
  const weights = tf.io.decodeWeights(
    Uint8Array.from(read(weightsManifest[0].paths[0])).buffer,
    weightsManifest[0].weights,
  );
  const kinds = {
    InputLayer: () => tf.transpose(tf.tensor(data, shape), [0, 2, 3, 1]),
    Conv2D: ([x], { name, padding }) =>
      tf.add(tf.conv2d(x, weights[`${name}/kernel`], 1, padding), weights[`${name}/bias`]),
    Activation: ([x], { activation }) => tf[activation](x),
    Concatenate: (xs) => tf.concat(xs, 3),
    Add: (xs) => tf.addN(xs),
    UpSampling2D: ([x], { size }) => tf.image.resizeNearestNeighbor(x, [size[0] * x.shape[1], size[1] * x.shape[2]]),
  };
  const values = {};
  for (const { class_name, config, inbound_nodes } of modelTopology.model_config.config.layers) {
    values[config.name] = kinds[class_name](
      inbound_nodes[0]?.map(([name]) => values[name]),
      config,
    );
  }
  return tf.transpose(values.SR, [0, 3, 1, 2]).dataSync();
}

describe.skipIf(!hasPeers)("the enlarger", () => {
  test("is the network that its package describes", async () => {
    const picture = { data: uniform(seededRandom(1), 3 * 13 * 18, 0, 255), shape: [1, 3, 13, 18] };
    const model = await compileNetwork(enlargerNetwork(picture.shape, readWeights()));
    const { enlarged } = await model.run({ picture });
    model.dispose();
    expect(enlarged.shape).toEqual([1, 3, 52, 72]);
    expect(relativeError(enlarged.data, await runKerasModel(picture))).toBeLessThan(1e-4);
  });
});
