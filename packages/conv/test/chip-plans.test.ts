import { fillCodelet } from "@tileconv/codelets";
import { profile } from "@tileconv/engine";
import { type ConvOptions, type ConvParams, isZeroConvolution, resolveParams } from "@tileconv/planner";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { convParams, convTypes } from "../../../test/support/conv-arbitraries.js";
import { expectMatchesReference, tryToPlan } from "./run-on-graph.js";

const RUNS = Number(process.env.TILECONV_RUNS ?? 1);

const VERTICES = {
  amp: /^amp-(1x1|nx1)$/,
  slic: /^slic$/,
  hmac: /^hmac$/,
  vmac: /^vmac$/,
  "outer-product": /^outer-product$/,
};

/** Runs generated problems on which the options can be met, and checks the result and the method's vertices. */
async function holds(problems: fc.Arbitrary<[ConvParams, ConvOptions]>, numRuns: number) {
  const property = fc.asyncProperty(problems, fc.boolean(), async ([params, options], plainOperands) => {
    const plan = tryToPlan(params, options);
    fc.pre(plan !== undefined);
    const { graph, program } = await expectMatchesReference(params, options, { plainOperands });
    if (isZeroConvolution(resolveParams(params))) return;
    const convolve = profile(graph, program).steps.filter((step) => step.name.endsWith("/convolve"));
    const names = convolve
      .flatMap((step) => step.codelets.map(({ name }) => name))
      .filter((name) => name !== fillCodelet.name);
    expect(names.length).toBeGreaterThan(0);
    for (const name of names) expect(name).toMatch(VERTICES[options.constraints?.method ?? plan.method]);
  });
  await fc.assert(property, { seed: RUNS, numRuns: numRuns * RUNS, maxSkipsPerRun: 500, endOnFailure: true });
}

function problems(
  constraints: fc.Arbitrary<object>,
  { shapes = {}, types = convTypes, options = fc.constant({}) } = {},
) {
  const machine = fc.record({
    target: fc.constantFrom("ipu1", "ipu2", "ipu21"),
    tiles: fc.integer({ min: 1, max: 12 }),
  });
  return fc
    .tuple(convParams({ maxChannels: 20, ...shapes }), types, machine, constraints, options)
    .map(([params, { partialsType, ...operandTypes }, chip, constraints, more]): [ConvParams, ConvOptions] => [
      { ...params, ...operandTypes },
      { ...chip, partialsType, constraints, ...more },
    ]);
}

const anyMethod = fc.constantFrom(undefined, "amp", "hmac", "vmac", "slic", "outer-product");
const dims = fc.subarray([1, 0]);
const split = fc.constantFrom(1, 1, 2, 3);

test("the planner's own choice, for every pass and with zero sizes", async () => {
  const options = fc.record({
    pass: fc.constantFrom("forward", "inputGradient", "weightGradient"),
    interTilePartialsType: fc.constantFrom("float", "half"),
    enableConvDithering: fc.boolean(),
    remapOutputTensor: fc.boolean(),
    enableFastReduce: fc.boolean(),
  });
  await holds(problems(fc.constant({}), { shapes: { zeroSizes: true }, options }), 40);
});

test("a chip of the user's own", async () => {
  const target = fc.record({
    extends: fc.constant("ipu21"),
    workers: fc.constantFrom(1, 4, 8),
    dataPathBits: fc.constantFrom(32, 64, 128),
    weightBytesPerConvUnit: fc.constantFrom(32, 64),
  });
  await holds(problems(fc.record({ method: anyMethod }), { options: fc.record({ target }) }), 15);
});

describe("a forced method and grouping", () => {
  const half = (partialsType: string) => ({ inputType: "half", outputType: "half", partialsType });
  const float = { inputType: "float", outputType: "float", partialsType: "float" };
  const quarter = { inputType: "quarter", outputType: "half", partialsType: "half" };
  const each = (method: string, types: object, groupings: number[][], convUnits?: number) =>
    groupings.map((grouping) => ({ method, types, grouping, convUnits }));
  const slim = [
    [1, 4, 4],
    [2, 2, 2],
    [4, 1, 1],
  ];
  const wide = [
    [8, 1, 1],
    [16, 1, 1],
  ];
  test.each([
    ...each("amp", float, [
      [1, 8, 16],
      [1, 4, 8],
      [1, 2, 16],
    ]),
    ...each("amp", half("float"), [
      [1, 16, 8],
      [1, 16, 16],
      [1, 8, 8],
      [1, 4, 8],
    ]),
    ...each("amp", half("half"), [
      [1, 16, 16],
      [1, 8, 8],
      [1, 4, 16],
    ]),
    ...each("amp", quarter, [
      [1, 32, 16],
      [1, 16, 16],
      [1, 8, 16],
    ]),
    ...each("slic", half("float"), slim),
    ...each("slic", half("half"), slim, 8),
    ...each("slic", half("half"), [...slim, ...wide], 16),
    ...each("slic", quarter, [[1, 8, 8]]),
    ...each("hmac", float, [
      [1, 1, 1],
      [1, 3, 1],
      [1, 19, 1],
    ]),
    ...each("hmac", half("float"), [
      [1, 2, 1],
      [1, 10, 1],
    ]),
    ...each("hmac", half("half"), [
      [1, 2, 2],
      [1, 6, 2],
    ]),
    ...each("hmac", quarter, [[1, 4, 2]]),
    ...each("vmac", half("float"), [[4, 1, 1]]),
    ...each("vmac", half("half"), [[4, 1, 1], ...wide]),
    ...each("vmac", quarter, [[8, 1, 1]]),
    ...each("outer-product", float, [[1, 1, 2]]),
    ...each("outer-product", half("half"), [[1, 1, 4]]),
  ])("$method $types.inputType to $types.partialsType $grouping", async ({ method, types, grouping, convUnits }) => {
    const [convGroupsPerGroup, inChansPerGroup, partialChansPerGroup] = grouping;
    const constraints = fc.constant({ method, convUnits, convGroupsPerGroup, inChansPerGroup, partialChansPerGroup });
    const slimChannels = { maxChannels: partialChansPerGroup + 1, maxGroups: 2 * convGroupsPerGroup + 1 };
    const shapes = { maxDims: 2, maxKernel: 5, ...(method === "amp" || method === "hmac" ? {} : slimChannels) };
    const options = fc.record({ target: fc.constant("ipu21"), disableTransformations: fc.boolean() });
    await holds(problems(constraints, { shapes, types: fc.constant(types), options }), 4);
  });
});

describe("a forced transform", () => {
  test.each([
    ["swap", { swapOperands: fc.constant(true) }],
    ["expand", { expandDims: fc.subarray([1, 0], { minLength: 1 }), swapOperands: fc.boolean() }],
    ["flatten into output channels", { outChanFlattenDims: fc.subarray([1, 0], { minLength: 1 }), expandDims: dims }],
  ])("%s", async (_, constraints) => {
    await holds(problems(fc.record({ ...constraints, method: anyMethod }), { shapes: { maxChannels: 6 } }), 15);
  });

  test("combine groups", async () => {
    const constraints = fc.record({ combineConvGroupsFactor: fc.constantFrom(2, 4, 8), method: anyMethod });
    await holds(problems(constraints, { shapes: { maxChannels: 2, maxGroups: 11 } }), 15);
  });
});

describe("a forced split", () => {
  const options = fc.record({ tiles: fc.constant(64), interTilePartialsType: fc.constantFrom("float", "half") });

  test("in parallel, on every axis", async () => {
    const constraints = fc.record({
      method: anyMethod,
      convGroupSplit: split,
      batchSplit: split,
      fieldSplit: fc.tuple(split, split),
      kernelSplit: fc.tuple(split, fc.constant(1)),
      inChanSplit: fc.record({ parallel: split }),
      outChanSplit: fc.record({ parallel: split }),
    });
    await holds(problems(constraints, { shapes: { minDims: 2, maxDims: 2 }, options }), 15);
  });

  test.each(["inChannels", "outChannels"])("in turn, on %s", async (axis) => {
    const constraints = fc.record({
      method: anyMethod,
      serialSplit: fc.record({ [axis]: fc.integer({ min: 2, max: 5 }) }),
      broadcastInputBeforeLoop: axis === "inChannels" ? fc.constant(false) : fc.boolean(),
    });
    await holds(problems(constraints, { shapes: { maxDims: 2, maxChannels: 40 } }), 10);
  });
});
