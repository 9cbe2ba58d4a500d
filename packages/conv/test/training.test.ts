import {
  calculateBiasDeltas,
  calculateInputDeltas,
  calculateWeightDeltas,
  convolution,
  convolutionWeightUpdate,
  createInput,
  createOutputGradient,
  createWeights,
  referenceConv,
  referenceInputGradient,
  referenceWeightGradient,
  weightsTransposeChansFlipXY,
} from "@tileconv/conv";
import { compile } from "@tileconv/engine";
import { Graph, sequence } from "@tileconv/graph";
import { inputGradientParams, resolveParams, tensorShapes } from "@tileconv/planner";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { convParams } from "../../../test/support/conv-arbitraries.js";
import { randomFloats, randomIntegers } from "../../../test/support/data.js";
import { plainInput, runOnce, targets, values } from "./run-on-graph.js";

const params = {
  batchSize: 2,
  groups: 2,
  inChannels: 5,
  outChannels: 6,
  inputShape: [7, 6],
  kernelShape: [3, 2],
  input: { paddingLower: [1, 0], paddingUpper: [1, 1] },
  output: { stride: [2, 1] },
};
const shapes = tensorShapes(resolveParams(params));
const data = {
  input: randomIntegers(shapes.input, 1),
  weights: randomIntegers(shapes.weights, 2),
  outputGradient: randomIntegers(shapes.output, 3),
};

describe.each(targets)("on $target", (target) => {
  test("the three passes are adjoint, whatever the transforms", async () => {
    const dot = (a: Float32Array, b: Float32Array) => a.reduce((sum, value, i) => sum + value * b[i], 0);
    const property = fc.asyncProperty(convParams(), async (params) => {
      const graph = new Graph(target);
      const operands = {
        input: createInput(graph, { params }),
        weights: createWeights(graph, { params }),
        outputGradient: createOutputGradient(graph, { params }),
      };
      const passes = [convolution, calculateInputDeltas, calculateWeightDeltas].map((add) =>
        add(graph, { params, ...operands }),
      );
      for (const [name, tensor] of Object.entries(operands)) graph.addInput(name, tensor);
      for (const [i, { output }] of passes.entries()) graph.addOutput(`pass${i}`, output);
      const [input, weights, outputGradient] = Object.values(operands).map(({ shape }, i) =>
        randomFloats(shape, i + 1),
      );
      const result = await runOnce(graph, sequence(passes.map(({ program }) => program)), {
        input,
        weights,
        outputGradient,
      });
      const forward = dot(result.pass0, outputGradient);
      const tolerance = 1e-5 * Math.sqrt(dot(result.pass0, result.pass0) + 1);
      expect(Math.abs(dot(result.pass1, input) - forward)).toBeLessThan(tolerance);
      expect(Math.abs(dot(result.pass2, weights) - forward)).toBeLessThan(tolerance);
    });
    await fc.assert(property, { seed: 4, numRuns: 25 });
  });

  test("the backward parameters with forward weights give the input's gradient, transposed either way", async () => {
    const graph = new Graph(target);
    const backward = { params: inputGradientParams(resolveParams(params)) };
    const input = createInput(graph, { ...backward, data: data.outputGradient });
    const weights = createWeights(graph, { params, data: data.weights });
    const transposed = createWeights(graph, backward);
    const steps = [
      convolution(graph, { ...backward, input, weights, transposeAndFlipWeights: true }),
      { program: weightsTransposeChansFlipXY({ from: weights, to: transposed }), output: transposed },
      convolution(graph, { ...backward, input, weights: transposed }),
    ];
    graph.addOutput("flagged", steps[0].output);
    graph.addOutput("copied", steps[2].output);
    const { flagged, copied } = await runOnce(graph, sequence(steps.map(({ program }) => program)));
    expect(values(flagged)).toEqual(values(referenceInputGradient(params, data).data));
    expect(values(copied)).toEqual(values(flagged));
  });

  test("weights stay on their tiles from one update to the next, with a constant scale or one read at run time", async () => {
    const graph = new Graph(target);
    const weights = createWeights(graph, { params, data: data.weights });
    const operands = {
      params,
      weights,
      input: createInput(graph, { params, data: data.input }),
      outputGradient: createOutputGradient(graph, {
        params,
        options: { pass: "weightGradient" },
        data: data.outputGradient,
      }),
    };
    const constant = convolutionWeightUpdate(graph, { ...operands, scale: -0.5 });
    const variable = convolutionWeightUpdate(graph, { ...operands, scale: plainInput(graph, "rate", []) });
    graph.addOutput("weights", weights);
    using executable = await compile(graph, sequence([constant, variable]));
    await executable.run({ inputs: { rate: Float32Array.of(2) } });
    const result = await executable.run({ inputs: { rate: Float32Array.of(-0.25) } });
    const deltas = referenceWeightGradient(params, data).data;
    expect(values(result.weights)).toEqual(values(deltas.map((delta, i) => data.weights[i] + 0.75 * delta)));
  });

  test("a bias is added to each channel, and its gradient sums the channel's", async () => {
    const graph = new Graph(target);
    const bias = randomIntegers(12, 4);
    const forward = convolution(graph, {
      params,
      input: createInput(graph, { params, data: data.input }),
      weights: createWeights(graph, { params, data: data.weights, lifetime: "constant" }).unflatten(0, [2, 6]),
      bias: plainInput(graph, "bias", [12]),
    });
    const backward = calculateBiasDeltas(graph, { outputGradient: forward.output });
    graph.addOutput("output", forward.output);
    graph.addOutput("sums", backward.output);
    const { output, sums } = await runOnce(graph, sequence([forward.program, backward.program]), { bias });
    expect(values(output)).toEqual(values(referenceConv(params, { ...data, bias }).data));
    const channelOf = (i: number) => Math.floor(i / (shapes.output[2] * shapes.output[3])) % 12;
    expect(values(sums)).toEqual(
      values(bias.map((_, c) => output.reduce((sum, y, i) => sum + (channelOf(i) === c ? y : 0), 0))),
    );
  });

  test("tensors that disagree with the parameters are refused", () => {
    const graph = new Graph(target);
    const [input, weights] = [createInput(graph, { params }), createWeights(graph, { params })];
    const halves = plainInput(graph, "halves", shapes.weights, "half");
    const outputGradient = createOutputGradient(graph, { params });
    expect(() => convolution(graph, { params, input: input.slice(2, 0, 6), weights, name: "stem" })).toThrow(
      /stem: input is .*\[2,10,6,6\], but the parameters need float\[2,10,7,6\]/,
    );
    expect(() => convolution(graph, { params, input, weights: halves })).toThrow(/weights is "halves" half/);
    expect(() => convolution(graph, { params, input } as never)).toThrow(/weights is missing/);
    expect(() => convolution(graph, { params, input, weights, bias: input })).toThrow(/must have the shape \[12\]/);
    expect(() => createWeights(graph, { params, data: new Float32Array(3) })).toThrow(/got 3 values/);
    expect(() => convolutionWeightUpdate(graph, { params, input, weights, outputGradient, scale: input })).toThrow(
      /scale is/,
    );
    expect(() => weightsTransposeChansFlipXY({ from: weights, to: weights })).toThrow(/\[groups·i\]\[o\]/);
  });
});
