import {
  calculateInputDeltas,
  calculateWeightDeltas,
  compileConv,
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
import { Graph, type Program, product, type Tensor } from "@tileconv/graph";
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

type Operands = Record<keyof typeof creators, Float32Array>;

function setUp(given: ConvParams, options: ConvOptions) {
  const params = resolveParams(given);
  const pass = passes[options.pass ?? "forward"];
  const { output: outputGradient, ...operandShapes } = tensorShapes(params);
  const each = <T>(make: (name: keyof Operands, seed: number) => T) =>
    Object.fromEntries(pass.operands.map((name, i) => [name, make(name, i + 1)])) as Record<keyof Operands, T>;
  return { params, pass, shapes: { ...operandShapes, outputGradient }, each };
}

/** Checks a pass exactly on whole numbers, then on random ones with the error that the narrowest type allows. */
async function expectReferenceResults(
  given: ConvParams,
  options: ConvOptions,
  run: (operands: Operands) => Promise<{ data: Float32Array; shape: readonly number[] }>,
) {
  const { params, pass, shapes, each } = setUp(given, options);
  const resultShape = shapes[Object.keys(creators).find((name) => !pass.operands.includes(name as never))];
  const macs = product(shapes.outputGradient) * product(shapes.weights.slice(1));
  const terms = Math.max(1, macs / Math.max(1, product(resultShape)));
  const whole = each((name, seed) => sparseIntegers(shapes[name], seed, terms));
  const exact = await run(whole);
  expect(exact.shape).toEqual(resultShape);
  expect(relativeError(exact.data, pass.reference(params, whole).data)).toBe(0);

  const random = each((name, seed) =>
    roundArrayTo(randomFloats(shapes[name], seed), params.inputType, params.quarter[name]),
  );
  const expected = pass.reference(params, random).data;
  // Each rounding moves a running sum by up to half a unit in its last place, and the moves add up like a random walk.
  const halfSums =
    params.inputType === "quarter" || [options.partialsType, options.interTilePartialsType].includes("half");
  const rounding = (halfSums ? 2 ** -11 : 2 ** -24) * (2 + Math.sqrt(terms));
  const largest = expected.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  // Sums of a few outputs may cancel, so errors are set against the size that such a sum usually has.
  const scale = largest === 0 ? 1 : Math.max(1, Math.sqrt(terms) / 3 / largest);
  const tolerance = scale * rounding + (params.outputType === "half" ? 2 ** -11 : 0);
  expect(relativeError((await run(random)).data, expected)).toBeLessThanOrEqual(tolerance);
}

/** Checks one pass through the front door. */
export async function expectCompiledMatches(params: ConvParams, options: ConvOptions) {
  using conv = await compileConv(params, { ...options, guardWords: true });
  await expectReferenceResults(params, options, (operands) => conv.run(operands));
}

/** Checks one pass on a graph. With `plainOperands` the operands are not in the layouts that the plan prefers. */
export async function expectMatchesReference(given: ConvParams, options: ConvOptions, { plainOperands = false } = {}) {
  const { params, pass, shapes, each } = setUp(given, options);
  const graph = new Graph(options);
  const operand = (name: keyof Operands) => {
    if (plainOperands) return plainInput(graph, name, shapes[name], params.inputType);
    const tensor = creators[name](graph, { params, options });
    graph.addInput(name, tensor);
    return tensor;
  };
  const { output, program } = pass.build(graph, { params, options, ...each(operand) });
  expect(output.type).toBe(params.outputType);
  graph.addOutput("data", output);
  using executable = await compile(graph, program, { guardWords: true });
  const run = async (inputs: Operands) => ({ data: (await executable.run({ inputs })).data, shape: output.shape });
  await expectReferenceResults(params, options, run);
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
