import {
  addConvolution,
  createInput,
  createWeights,
  multiConvolution,
  ProgramTree,
  referenceConv,
  referenceWeightGradient,
} from "@tileconv/conv";
import { profile } from "@tileconv/engine";
import { Graph } from "@tileconv/graph";
import { planMultiConv, resolveParams, tensorShapes } from "@tileconv/planner";
import { describe, expect, test } from "vitest";
import { randomIntegers } from "../../../test/support/data.js";
import { plainInput, runOnce, targets, values } from "./run-on-graph.js";

const layers = [
  { inChannels: 32, outChannels: 32, inputShape: [6, 6], kernelShape: [3, 3] },
  { inputType: "half", inChannels: 35, outChannels: 40, inputShape: [9], kernelShape: [1] },
  { groups: 2, inChannels: 19, outChannels: 17, inputShape: [5, 5], kernelShape: [2, 2], output: { stride: [2, 1] } },
] as const;

function dataOf(params, seed: number) {
  const shapes = tensorShapes(resolveParams(params));
  return { input: randomIntegers(shapes.input, seed), weights: randomIntegers(shapes.weights, seed + 10) };
}

async function run(target, mode: "serial" | "parallel", options = {}) {
  const graph = new Graph(target);
  const plan = planMultiConv(
    layers.map((params) => ({ params })),
    { ...target, ...options, mode },
  );
  const convolutions = layers.map((params, i) => {
    const layer = { params, options, plan: plan.plans[i] };
    const { input, weights } = dataOf(params, i);
    return {
      params,
      input: createInput(graph, { ...layer, data: input }),
      weights: createWeights(graph, { ...layer, data: weights }),
    };
  });
  const { outputs, program, plan: used } = multiConvolution(graph, { convolutions, options, mode });
  for (const [i, output] of outputs.entries()) graph.addOutput(`${i}`, output);
  const results = await runOnce(graph, program);
  for (const [i, params] of layers.entries()) {
    expect(values(results[i])).toEqual(values(referenceConv(params, dataOf(params, i)).data));
  }
  return { graph, program, mode: used.mode };
}

test("small layers give the same results at once as in turn, in fewer cycles", async () => {
  const target = { target: "ipu2", tiles: 400 };
  const [serial, parallel] = [await run(target, "serial"), await run(target, "parallel")];
  expect([serial.mode, parallel.mode]).toEqual(["serial", "parallel"]);
  const [inTurn, atOnce] = [serial, parallel].map(({ graph, program }) => profile(graph, program));
  expect(atOnce.steps.filter((step) => step.name.endsWith("/convolve"))).toHaveLength(1);
  expect(atOnce.cycles).toBeLessThan(inTurn.cycles);
});

test.each(["inChannels", "outChannels"])("a serial split of %s is one loop for all", async (axis) => {
  const { mode } = await run({ target: "ipu2", tiles: 24 }, "parallel", {
    constraints: { serialSplit: { [axis]: 3 } },
  });
  expect(mode).toBe("parallel");
});

test("the host runs them in turn", async () => {
  expect((await run(targets[0], "parallel")).mode).toBe("serial");
});

describe.each(targets)("on $target", (target) => {
  test("gradients and zero convolutions can take part", async () => {
    const graph = new Graph(target);
    const [params] = layers;
    const empty = { ...params, inChannels: 0 };
    const data = { ...dataOf(params, 1), outputGradient: randomIntegers([1, 32, 4, 4], 2) };
    const input = createInput(graph, { params, data: data.input });
    const outputGradient = plainInput(graph, "outputGradient", [1, 32, 4, 4]);
    const { outputs, program } = multiConvolution(graph, {
      mode: "parallel",
      convolutions: [
        { params, input, outputGradient, options: { pass: "weightGradient" } },
        {
          params: empty,
          input: createInput(graph, { params: empty }),
          weights: createWeights(graph, { params: empty }),
        },
      ],
    });
    graph.addOutput("deltas", outputs[0]);
    graph.addOutput("zeros", outputs[1]);
    const { deltas, zeros } = await runOnce(graph, program, { outputGradient: data.outputGradient });
    expect(values(deltas)).toEqual(values(referenceWeightGradient(params, data).data));
    expect(values(zeros)).toEqual(Array(32 * 16).fill(0));
  });
});

test("convolutions in one tree must have the same serial steps", () => {
  const graph = new Graph({ target: "ipu2", tiles: 4 });
  const tree = new ProgramTree(graph);
  const add = (outChannels: number) => {
    const layer = { params: layers[0], options: { constraints: { serialSplit: { outChannels } } } };
    addConvolution(tree, { ...layer, input: createInput(graph, layer), weights: createWeights(graph, layer) });
  };
  add(1);
  expect(() => add(2)).toThrow(/has 2 serial steps, but its program tree has 1/);
});
