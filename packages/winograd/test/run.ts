import { referenceConv } from "@tileconv/conv";
import { compile, profile } from "@tileconv/engine";
import { Graph } from "@tileconv/graph";
import { planChipWinograd } from "@tileconv/planner";
import { roundArrayTo } from "@tileconv/target";
import { createWinogradInput, createWinogradWeights, winogradConvolution } from "@tileconv/winograd";
import { expect } from "vitest";
import { randomIntegers } from "../../../test/support/data.js";

export const layer = (more = {}) => ({
  inChannels: 8,
  outChannels: 8,
  inputShape: [7, 5],
  kernelShape: [3, 3],
  input: { paddingLower: [1, 1], paddingUpper: [1, 1] },
  ...more,
});

export function build(params, { choices = {}, tiles = 16, ...options } = {}) {
  const graph = new Graph({ target: "ipu2", tiles });
  const plan = planChipWinograd(params, { target: "ipu2", tiles, ...options }, choices);
  const [input, weights] = [createWinogradInput, createWinogradWeights].map((create) =>
    create(graph, { params, plan }),
  );
  const { output, program } = winogradConvolution(graph, { params, plan, input, weights });
  graph.addInput("input", input);
  graph.addInput("weights", weights);
  graph.addOutput("output", output);
  return { graph, plan, program, input, weights, steps: () => profile(graph, program).steps };
}

/** Runs with guard words, so temporaries start as NaN, and gives the result beside the reference's. */
export async function run(
  params,
  { backend, random = (shape, seed) => randomIntegers(shape, seed, 1), ...options } = {},
) {
  const built = build(params, options);
  const [input, weights] = [built.input, built.weights].map(({ shape, type }, seed) =>
    roundArrayTo(random(shape, seed + 1), type),
  );
  const executable = await compile(built.graph, built.program, { backend, threads: 1, guardWords: true });
  const { output } = await executable.run({ inputs: { input, weights } }).finally(() => executable.dispose());
  return { ...built, output, expected: referenceConv(params, { input, weights }).data };
}

/** Operands of −1, 0 and 1 keep every stage exact, in half too. */
export async function expectExact(params, options = {}) {
  const result = await run(params, options);
  const plain = (values) => Array.from(values, (value) => value + 0);
  expect(plain(result.output)).toEqual(plain(result.expected));
  return result;
}
