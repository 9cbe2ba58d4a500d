import { relativeError } from "@tileconv/conv";
import { compileNetwork, type Network, type NetworkOptions } from "@tileconv/nn";
import { expect } from "vitest";
import { randomFloats } from "../../../../test/support/data.js";
import { definitionOf } from "../../src/network/network.js";
import { interpret } from "./interpret.js";

export const randomArray = (shape: readonly number[], seed = 1, scale = 1) => ({
  data: randomFloats(shape, seed).map((x) => x * scale),
  shape,
});

export const randomInputs = (network: Network, seed = 1) =>
  Object.fromEntries(
    [...definitionOf(network).inputs].map(([name, { shape }], i) => [name, randomFloats(shape, seed + i)]),
  );

export async function runOnce(network: Network, inputs: Record<string, Float32Array>, options?: NetworkOptions) {
  const model = await compileNetwork(network, options);
  try {
    // The first run leaves other values in the memory that the second reuses.
    await model.run(randomInputs(network, 1000));
    return { bands: model.bands, outputs: await model.run(inputs) };
  } finally {
    model.dispose();
  }
}

/** Holds a network, compiled with each set of options, against the interpreter. Returns the bands of the last. */
export async function expectMatchesInterpreter(
  network: Network,
  optionSets: NetworkOptions[],
  { tolerance = 1e-4, label = "" } = {},
) {
  const inputs = randomInputs(network);
  const expected = interpret(network, inputs);
  let lastBands = 0;
  for (const options of optionSets) {
    const { outputs, bands } = await runOnce(network, inputs, options);
    for (const [name, values] of Object.entries(expected)) {
      expect(
        relativeError(outputs[name].data, values),
        `${label} output ${name} with ${JSON.stringify(options)}`,
      ).toBeLessThanOrEqual(tolerance);
    }
    lastBands = bands;
  }
  return lastBands;
}
