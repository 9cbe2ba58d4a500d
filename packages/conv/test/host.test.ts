import { compileConv, convolution, createInput, createWeights, relativeError, tuneConv } from "@tileconv/conv";
import { compile } from "@tileconv/engine";
import { Graph, repeat, sequence } from "@tileconv/graph";
import { availableBackends } from "@tileconv/jit";
import { hostDimensions, parsePlan, planConv, rankHostPlans, resolveParams } from "@tileconv/planner";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { convParams } from "../../../test/support/conv-arbitraries.js";
import { convCases, dataDir, randomFloats } from "../../../test/support/data.js";
import { testHostKernels } from "./host-kernels.js";
import { expectMatchesReference, padded } from "./host-support.js";

const backends = availableBackends();
const unchecked = { constraints: { method: "winograd" } };
const layer = { inChannels: 19, outChannels: 21, inputShape: [13, 15], kernelShape: [3, 3], input: padded([1, 1]) };

describe.each(backends.flatMap((backend) => [1, 2].map((threads) => ({ backend, threads }))))(
  "$backend on $threads threads",
  testHostKernels,
);

test.each(["direct", "winograd"])("the back ends agree on %s within rounding", async (method) => {
  const results = [];
  for (const backend of backends)
    results.push(await expectMatchesReference(layer, { backend, constraints: { method } }));
  for (const { data } of results)
    expect(relativeError(data, results[0].data)).toBeLessThan(method === "direct" ? 2e-6 : 5e-5);
});

test("every patch that the planner may choose keeps the promised accuracy on long sums", async () => {
  for (const [inChannels, taps] of [
    [32, 3],
    [128, 3],
    [400, 3],
    [1111, 3],
    [400, 5],
    [204, 7],
  ]) {
    const params = { inChannels, outChannels: 16, inputShape: [29 + taps, 29 + taps], kernelShape: [taps, taps] };
    const plans = rankHostPlans(resolveParams(params), { threads: 1 }).filter((plan) => plan.method === "winograd");
    const area = (plan) => plan.patch[0] * plan.patch[1];
    if (plans.length > 0)
      await expectMatchesReference(params, { ...unchecked, plan: plans.reduce((a, b) => (area(b) > area(a) ? b : a)) });
    else expect(taps).toBeGreaterThan(3);
  }
});

test.each([
  [3, 7, 2],
  [1111, 3, 2],
  [180, 5, 2],
  [180, 4, 2],
  [80, 9, 1],
  [700, 2, 1],
])("%i channels of %i taps at stride %i keep it with every large patch", async (inChannels, taps, stride) => {
  const side = 11 * stride + taps;
  const params = {
    inChannels,
    outChannels: 8,
    inputShape: [side, side],
    kernelShape: [taps, taps],
    output: { stride: [stride, stride] },
  };
  const plans = rankHostPlans(resolveParams(params), { threads: 1 }).filter(({ patch }) => patch[0] * patch[1] >= 12);
  const byPatch = new Map(plans.map((plan) => [`${plan.patch}`, plan]));
  expect(byPatch.size).toBeGreaterThan(0);
  // Inputs that have been through a ReLU are harder than those around zero.
  const values = (shape, seed) => randomFloats(shape, seed).map((value) => (seed === 1 ? Math.abs(value) : value));
  for (const plan of byPatch.values()) await expectMatchesReference(params, { ...unchecked, plan, values });
});

test("a sum of 100,000 positive terms keeps its accuracy", async () => {
  const values = (shape, seed) => randomFloats(shape, seed).map(Math.abs);
  await expectMatchesReference({ inChannels: 100_000, outChannels: 16, inputShape: [], kernelShape: [] }, { values });
});

test("the planner suits the method to the layer", () => {
  const wide = { ...layer, inChannels: 64, outChannels: 64, inputShape: [56, 56] };
  expect(planConv(wide).method).toBe("winograd");
  expect(planConv({ ...wide, output: { stride: [2, 2] } }).method).toBe("winograd");
  expect(planConv({ ...wide, output: { stride: [3, 3] } }).method).toBe("direct");
  expect(planConv({ ...wide, kernelShape: [1, 1], input: {} }).method).toBe("direct");
  expect(planConv({ ...wide, inChannels: 1, outChannels: 1, groups: 64 }).method).toBe("depthwise");
  expect(planConv(wide, { threads: 64 }).tilesUsed).toBeGreaterThan(16);
  expect(() => planConv(wide, { constraints: { method: "amp" } })).toThrow("the host has direct, depthwise, winograd");
});

test("the planner suits the block and the patch to the processor", () => {
  const wide = {
    extends: "host",
    tiles: 1,
    tileMemoryBytes: 2 ** 20,
    vectorLanes: 16,
    vectorRegisters: 32,
    fusedMultiplyAdd: true,
    memoryBytesPerCycle: 5,
    multipliesByLane: false,
  };
  const rowsFor = (inChannels) =>
    planConv({ inChannels, outChannels: 32, inputShape: [14, 14], kernelShape: [1, 1] }, { target: wide }).block.rows;
  expect([rowsFor(1040), rowsFor(1024)]).toEqual([14, 7]);
  const deep = { ...layer, inChannels: 256, outChannels: 256, inputShape: [14, 14] };
  const [whole, halved] = [1, 2].map(
    (cyclesPerVector) => planConv(deep, { target: { ...wide, cyclesPerVector } }).patch,
  );
  expect(halved[0] * halved[1]).toBeGreaterThan(whole[0] * whole[1]);
  const streamed = planConv(deep, { target: { ...wide, memoryBytesPerCycle: 8 } }).patch;
  expect(streamed[0] * streamed[1]).toBeGreaterThan(whole[0] * whole[1]);
  // The widest block would fit 200 channels best, but would wait for weights that have left the L1 cache.
  const odd = { inChannels: 200, outChannels: 200, inputShape: [19, 19], kernelShape: [1, 1] };
  expect(planConv(odd, { target: wide }).block.channels).toBeLessThan(96);
});

test("a dilation of over half the input multiplies no padding", () => {
  const params = { ...layer, inputShape: [65, 65], input: padded([36, 36]), kernel: { dilation: [36, 36] } };
  const [{ phases, border }] = hostDimensions(resolveParams(params));
  expect(phases.map(({ outputs, taps }) => [outputs.count, taps.count])).toEqual([
    [29, 2],
    [7, 1],
    [29, 2],
  ]);
  expect(border).toEqual({ lower: 0, upper: 0 });
});

test("pruning never loses the cheapest plan", () => {
  const layers = convParams({ minDims: 1, maxDims: 2, maxField: 60, maxKernel: 5, maxChannels: 200 });
  const property = fc.property(layers, fc.constantFrom(1, 2, 7), (params, threads) => {
    expect(planConv(params, { threads })).toEqual(rankHostPlans(resolveParams(params), { threads })[0]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["panels of channels", { inChannels: 200, outChannels: 333, inputShape: [15, 14], kernelShape: [1, 1] }, "direct"],
  ["groups", { groups: 7, inChannels: 96, outChannels: 100, inputShape: [20, 20], kernelShape: [1, 1] }, "direct"],
  ["rows of points", { ...layer, inChannels: 260, outChannels: 300, inputShape: [10, 10] }, "winograd"],
  ["steps", { ...layer, inChannels: 32, outChannels: 32, inputShape: [100, 101] }, "winograd"],
])("threads that even out their %s give the same bits on every run", async (_, params, method) => {
  const options = { threads: 3, guardWords: false, constraints: { method } };
  const { data } = await expectMatchesReference(params, options);
  for (const guardWords of [true, false, false]) {
    const again = await expectMatchesReference(params, { ...options, guardWords });
    expect(again.data.findIndex((value, i) => value !== data[i])).toBe(-1);
  }
});

test("channels-last operands give the same numbers", async () => {
  const turn = (data, rows) => data.map((_, i) => data[(i % rows) * (data.length / rows) + Math.floor(i / rows)]);
  const [input, weights] = [randomFloats([19, 13, 15], 1), randomFloats([21, 19, 3, 3], 2)];
  using first = await compileConv(layer, { weights });
  using last = await compileConv(layer, { weights, layout: "channels-last" });
  const result = await last.run({ input: turn(input, 19) });
  expect(result.shape).toEqual([1, 13, 15, 21]);
  expect(result.data).toEqual(turn((await first.run({ input })).data, 21));
});

test.each(["half", "quarter"])("%s weights go through Winograd in segments", async (inputType) => {
  const params = { inputType, inChannels: 4, outChannels: 8, inputShape: [20, 20], kernelShape: [9, 9] };
  const [input, weights] = [1600, 2592].map((count) =>
    Float32Array.from({ length: count }, (_, i) => (i % 5 === 0 ? 1 : 0)),
  );
  using direct = await compileConv(params, { weights, constraints: { method: "direct" } });
  using winograd = await compileConv(params, { weights, ...unchecked });
  expect(relativeError((await winograd.run({ input })).data, (await direct.run({ input })).data)).toBeLessThan(1e-3);
});

test.each([1, 2])("a convolution's program can occur twice, on %i threads", async (threads) => {
  const params = { inChannels: 32, outChannels: 32, inputShape: [120, 120], kernelShape: [3, 3] };
  const graph = new Graph({ threads });
  const input = createInput(graph, { params });
  const weights = createWeights(graph, { params, lifetime: "constant", data: randomFloats([32, 32, 3, 3], 1) });
  const { output, program } = convolution(graph, { params, input, weights });
  graph.addInput("x", input);
  graph.addOutput("y", output);
  const programs = {
    once: program,
    twice: sequence([program, program]),
    thrice: sequence([program, repeat(2, program)]),
  };
  using executable = await compile(graph, programs);
  const inputs = { x: randomFloats(input.shape, 2) };
  const { y } = await executable.run({ program: "once", inputs });
  for (const name of ["twice", "thrice"])
    expect(relativeError((await executable.run({ program: name, inputs })).y, y)).toBe(0);
});

test("half operands and results are rounded", async () => {
  const params = { inputType: "half", inChannels: 2, outChannels: 1, inputShape: [1], kernelShape: [1] };
  using conv = await compileConv(params, { weights: Float32Array.of(1, 1) });
  expect((await conv.run({ input: Float32Array.of(2049, 3) })).data[0]).toBe(2052);
});

test("a tuned plan can be saved and pinned", async () => {
  const tuned = await tuneConv(layer, { candidates: 3 });
  expect(tuned.find(({ rank }) => rank === 0)?.plan).toEqual(planConv(layer));
  const { plan } = await expectMatchesReference(layer, { plan: parsePlan(JSON.parse(JSON.stringify(tuned[0].plan))) });
  expect(plan).toEqual(tuned[0].plan);
});

test("bad operands say what was found and what would do", async () => {
  const weights = randomFloats([21, 19, 3, 3], 2);
  await expect(compileConv(layer, { weights: weights.subarray(1) })).rejects.toThrow(
    '"weights" has 3590 values, but its shape [21,19,3,3] needs 3591',
  );
  await expect(compileConv({ ...layer, batchSize: 1e6 })).rejects.toThrow("the limit is 4 GiB");
  using conv = await compileConv(layer, { weights });
  await expect(conv.run({})).rejects.toThrow('input "input" is missing');
  await expect(conv.run({ input: new Float32Array(3) })).rejects.toThrow("has 3 values");
  await expect(conv.run({ input: [1] })).rejects.toThrow("is Array, but must be a Float32Array");
});

describe.skipIf(!dataDir)("PopLibs' test shapes, in float", () => {
  test.each(["forward", "inputGradient", "weightGradient"])("%s", async (pass) => {
    for (const [i, { params }] of convCases().entries()) {
      const { inputType, outputType, ...shape } = params;
      await expectMatchesReference(shape, { pass, backend: backends[i % backends.length] });
    }
  });
});

test.each(availableBackends())("large weights that change are packed panel by panel on %s", async (backend) => {
  const params = { groups: 2, inChannels: 384, outChannels: 384, inputShape: [2, 3], kernelShape: [2, 2] };
  const options = { backend, target: { extends: "host", tileMemoryBytes: 2 ** 20 }, constraints: { method: "direct" } };
  for (const pass of ["forward", "inputGradient"])
    for (const threads of [1, 2]) await expectMatchesReference(params, { ...options, pass, threads, constant: false });
  const graph = new Graph({ backend, target: options.target, threads: 1 });
  const [input, weights] = [createInput, createWeights].map((create) => create(graph, { params, options }));
  convolution(graph, { params, options, input, weights });
  const packed = graph.variables.filter(({ name }) => name.endsWith("/packed weights"));
  expect(packed.map(({ elements }) => elements <= weights.elements / 6)).toEqual([true]);
});
