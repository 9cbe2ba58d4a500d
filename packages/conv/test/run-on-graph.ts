import {
  calculateInputDeltas,
  calculateWeightDeltas,
  convolution,
  createInput,
  createOutputGradient,
  createWeights,
  referenceConv,
  referenceInputGradient,
  referenceWeightGradient,
  relativeError,
} from "@tileconv/conv";
import { compile } from "@tileconv/engine";
import { Graph, type Program, type Tensor } from "@tileconv/graph";
import { type ConvOptions, type ConvParams, planConv, resolveParams, tensorShapes } from "@tileconv/planner";
import { roundArrayTo } from "@tileconv/target";
import { expect } from "vitest";
import { randomFloats, randomIntegers } from "../../../test/support/data.js";

/** Compiles and runs a program once, with guard words around every buffer. */
export async function runOnce(graph: Graph, program: Program, inputs: Record<string, Float32Array> = {}) {
  using executable = await compile(graph, program, { guardWords: true });
  return await executable.run({ inputs });
}

/** An input of the graph that is one row-major variable, spread over the tiles with no regard for any plan. */
export function plainInput(graph: Graph, name: string, shape: number[], type: Tensor["type"] = "float") {
  const tensor = graph.addVariable({ name, shape, type });
  graph.mapLinearly(tensor, { minElemsPerTile: 7 });
  graph.addInput(name, tensor);
  return tensor;
}

/** Zeros have no sign in the reference. */
export const values = (data: ArrayLike<number>) => Array.from(data, (value) => value + 0);

const creators = { input: createInput, weights: createWeights, outputGradient: createOutputGradient };
const passes = {
  forward: { operands: ["input", "weights"], build: convolution, reference: referenceConv },
  inputGradient: {
    operands: ["outputGradient", "weights"],
    build: calculateInputDeltas,
    reference: referenceInputGradient,
  },
  weightGradient: {
    operands: ["outputGradient", "input"],
    build: calculateWeightDeltas,
    reference: referenceWeightGradient,
  },
} as const;

/** Thins whole numbers out until their sums stay far below 2048, up to which a half holds every one. */
function sparseIntegers(shape: number[], seed: number, terms: number) {
  const keep = Math.min(1, Math.sqrt(10_000 / terms));
  const luck = randomFloats(shape, seed + 100);
  return randomIntegers(shape, seed).map((value, i) => (Math.abs(luck[i]) <= keep ? value : 0));
}

/**
 * Checks one pass against the reference: exactly on whole numbers, then on random ones with the error that the
 * narrowest type allows. With `plainOperands` the operands are not in the layouts that the plan prefers.
 */
export async function expectMatchesReference(given: ConvParams, options: ConvOptions, { plainOperands = false } = {}) {
  const params = resolveParams(given);
  const pass = passes[options.pass ?? "forward"];
  const { output: outputGradient, ...operandShapes } = tensorShapes(params);
  const shapes = { ...operandShapes, outputGradient };
  const graph = new Graph(options);
  const operand = (name: keyof typeof shapes) => {
    if (plainOperands) return plainInput(graph, name, shapes[name], params.inputType);
    const tensor = creators[name](graph, { params, options });
    graph.addInput(name, tensor);
    return tensor;
  };
  const each = <T>(make: (name: keyof typeof shapes, seed: number) => T) =>
    Object.fromEntries(pass.operands.map((name, i) => [name, make(name, i + 1)])) as Record<keyof typeof shapes, T>;
  const { output, program } = pass.build(graph, { params, options, ...each(operand) });
  graph.addOutput("output", output);
  using executable = await compile(graph, program, { guardWords: true, backend: options.backend });

  const size = (shape: readonly number[]) => shape.reduce((a, b) => a * b, 1);
  const macs = size(outputGradient) * size(shapes.weights.slice(1));
  const terms = Math.max(1, macs / Math.max(1, output.elements));
  const whole = each((name, seed) => sparseIntegers(shapes[name], seed, terms));
  const exact = pass.reference(params, whole);
  expect(output.shape).toEqual(exact.shape);
  expect(output.type).toBe(params.outputType);
  expect(relativeError((await executable.run({ inputs: whole })).output, exact.data)).toBe(0);

  const random = each((name, seed) =>
    roundArrayTo(randomFloats(shapes[name], seed), params.inputType, params.quarter[name]),
  );
  const expected = pass.reference(params, random).data;
  const actual = (await executable.run({ inputs: random })).output;
  // Each rounding moves a running sum by up to half a unit in its last place, and the moves add up like a random walk.
  const halfSums =
    params.inputType === "quarter" || [options.partialsType, options.interTilePartialsType].includes("half");
  const rounding = (halfSums ? 2 ** -11 : 2 ** -24) * (2 + Math.sqrt(terms));
  const largest = expected.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  // Sums of a few outputs may cancel, so errors are set against the size that such a sum usually has.
  const scale = largest === 0 ? 1 : Math.max(1, Math.sqrt(terms) / largest);
  expect(relativeError(actual, expected)).toBeLessThanOrEqual(
    scale * rounding + (output.type === "half" ? 2 ** -11 : 0),
  );
  return { graph, program };
}

/** One target of each kind. */
export const targets = [
  { target: "host", threads: 2 },
  { target: "ipu2", tiles: 12 },
] as const;

/** The plan, unless the constraints cannot be met. */
export function tryToPlan(params: ConvParams, options: ConvOptions) {
  try {
    return planConv(params, options);
  } catch (error) {
    if (/constraint/.test(String(error))) return undefined;
    throw error;
  }
}
