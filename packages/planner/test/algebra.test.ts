import { referenceConv, referenceInputGradient, referenceWeightGradient } from "@tileconv/conv";
import {
  canonicalize,
  inputGradientParams,
  iteratePartitionParallel,
  outputShape,
  resolveParams,
  subConvolution,
  tensorShapes,
  tileOfPart,
  usefulMacs,
  weightGradientParams,
} from "@tileconv/planner";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { convParams } from "../../../test/support/conv-arbitraries.js";
import { dataDir, randomIntegers, referenceLayers } from "../../../test/support/data.js";
import { applySteps } from "../src/algebra/transforms.js";

const anyParams = fc.oneof(convParams({ maxChannels: 3 }), convParams({ maxChannels: 3, zeroSizes: true }));
const holds = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 300 });

function operandsOf(params) {
  const shapes = tensorShapes(params);
  return {
    input: randomIntegers(shapes.input, 1),
    weights: randomIntegers(shapes.weights, 2),
    outputGradient: randomIntegers(shapes.output, 3),
  };
}

/** The flat positions, in a tensor of `shape`, of a box with its axes taken in `order`. */
function positions(
  shape,
  { ranges = shape.map((size) => [0, size]), order = shape.map((_, d) => d), reverseFrom = 99 },
) {
  return order.reduce(
    (outer, d) => {
      const stride = shape.slice(d + 1).reduce((a, b) => a * b, 1);
      const along = Array.from({ length: ranges[d][1] - ranges[d][0] }, (_, i) => (ranges[d][0] + i) * stride);
      if (d >= reverseFrom) along.reverse();
      return outer.flatMap((base) => along.map((offset) => base + offset));
    },
    [0],
  );
}

const view = (data, shape, how) => positions(shape, how).map((i) => data[i]);

/** `data` of shape [a][b][c][…field] with the first three axes reordered. */
const reorder = (data, counts, field, order, reverseFrom = 99) =>
  view(data, [...counts, ...field], { order: [...order, ...field.map((_, d) => d + 3)], reverseFrom });

test("the reference follows the worked example", () => {
  const params = {
    inChannels: 1,
    outChannels: 1,
    inputShape: [5],
    kernelShape: [2],
    input: { truncationLower: [1], dilation: [2], paddingLower: [1], flip: [true] },
    output: { truncationLower: [1], stride: [2], paddingUpper: [1] },
  };
  const operands = { input: [1, 2, 3, 4, 5], weights: [1, 10] };
  expect([...referenceConv(params, operands).data]).toEqual([40, 30, 20, 0]);
  expect([...referenceConv(params, { ...operands, bias: [1] }).data]).toEqual([41, 31, 21, 1]);
});

test("the canonical form is valid, keeps results and is idempotent", () => {
  holds(anyParams.map(resolveParams), (params) => {
    const canonical = resolveParams(canonicalize(params));
    expect(referenceConv(canonical, operandsOf(params))).toEqual(referenceConv(params, operandsOf(params)));
    expect(canonicalize(canonical)).toEqual(canonical);
  });
});

test("useful MACs are the terms of the sums", () => {
  holds(anyParams.map(resolveParams), (params) => {
    const { input, weights } = operandsOf(params);
    const terms = referenceConv(params, { input: input.fill(1), weights: weights.fill(1) }).data;
    expect(usefulMacs(params)).toBe(terms.reduce((a, b) => a + b, 0));
  });
});

describe.skipIf(!dataDir)("published layers", () => {
  test("have the published number of useful MACs", () => {
    for (const { params, forwardMacs } of referenceLayers())
      expect(usefulMacs(resolveParams(params))).toBe(forwardMacs);
  });
});

test("the derived convolutions give the gradients", () => {
  holds(anyParams.map(resolveParams), (params) => {
    const { groups, inChannels, outChannels, batchSize, inputShape, kernelShape } = params;
    const operands = operandsOf(params);
    const backward = referenceConv(resolveParams(inputGradientParams(params)), {
      input: operands.outputGradient,
      weights: reorder(operands.weights, [groups, outChannels, inChannels], kernelShape, [0, 2, 1], 3),
    });
    expect(backward).toEqual(referenceInputGradient(params, operands));
    const update = referenceConv(resolveParams(weightGradientParams(params)), {
      input: reorder(operands.input, [batchSize, groups, inChannels], inputShape, [2, 1, 0]),
      weights: reorder(operands.outputGradient, [batchSize, groups, outChannels], outputShape(params), [1, 2, 0]),
    });
    expect(reorder(update.data, [inChannels, groups, outChannels], kernelShape, [1, 2, 0])).toEqual([
      ...referenceWeightGradient(params, operands).data,
    ]);
  });
});

test("a strided layer's gradients are dilated convolutions", () => {
  const params = resolveParams({
    inChannels: 1,
    outChannels: 1,
    inputShape: [8],
    kernelShape: [3],
    input: { paddingLower: [1], paddingUpper: [1] },
    output: { stride: [2] },
  });
  expect(canonicalize(params).input).toMatchObject({ paddingLower: [1], paddingUpper: [0] });
  expect(inputGradientParams(params)).toMatchObject({
    inputShape: [4],
    input: { dilation: [2], paddingLower: [1], paddingUpper: [2] },
  });
  expect(weightGradientParams(params)).toMatchObject({
    kernelShape: [4],
    input: { paddingLower: [1], paddingUpper: [0] },
    kernel: { dilation: [2] },
  });
});

test("swapping the operands exchanges the result's batch and channels", () => {
  holds(anyParams.map(resolveParams), (params) => {
    const { groups, inChannels, outChannels, batchSize, inputShape, kernelShape } = params;
    const operands = operandsOf(params);
    const swapped = referenceConv(resolveParams(applySteps(canonicalize(params), [{ kind: "swap" }])), {
      input: reorder(operands.weights, [groups, outChannels, inChannels], kernelShape, [1, 0, 2]),
      weights: reorder(operands.input, [batchSize, groups, inChannels], inputShape, [1, 0, 2]),
    });
    expect(reorder(swapped.data, [outChannels, groups, batchSize], outputShape(params), [2, 1, 0])).toEqual([
      ...referenceConv(params, operands).data,
    ]);
  });
});

const partitioned = fc
  .tuple(convParams({ maxDims: 2 }).map(resolveParams), fc.infiniteStream(fc.integer({ min: 1, max: 3 })))
  .map(([params, numbers]) => {
    const next = () => numbers.next().value;
    const split = (size, grain = 1) => Math.min(next(), Math.ceil(size / grain));
    const [convGroupGrain, inChanGrain, outChanGrain] = [next(), next(), next()];
    const fieldGrain = params.inputShape.map(next);
    const partition = {
      convGroupGrain,
      inChanGrain,
      outChanGrain,
      fieldGrain,
      convGroupSplit: split(params.groups, convGroupGrain),
      batchSplit: split(params.batchSize),
      fieldSplit: outputShape(params).map((size, d) => split(size, fieldGrain[d])),
      kernelSplit: params.kernelShape.map((size) => split(size)),
      inChanSplit: { parallel: split(params.inChannels, inChanGrain), serial: 1 },
      outChanSplit: { parallel: split(params.outChannels, outChanGrain), serial: 1 },
    };
    return { params, partition, parts: [...iteratePartitionParallel(params, partition)] };
  });

test("the slices of a partition cover the work exactly once, each on a tile of its own", () => {
  holds(partitioned, fc.constantFrom("standard", "joint-backward", "joint-weight-update"), (split, tileOrder) => {
    const { params, partition, parts } = split;
    const { groups, batchSize, inChannels, outChannels, kernelShape } = params;
    const work = [groups, batchSize, inChannels, outChannels, ...outputShape(params), ...kernelShape];
    const visits = new Uint8Array(work.reduce((a, b) => a * b));
    for (const { slice } of parts) {
      const ranges = [slice.groups, slice.batch, slice.inChannels, slice.outChannels, ...slice.field, ...slice.kernel];
      for (const i of positions(work, { ranges })) visits[i]++;
    }
    expect(visits.every((count) => count === 1)).toBe(true);
    const plan = { partition, tileOrder, startTile: 2, ascending: false };
    const tiles = parts.map(({ index }) => tileOfPart(index, plan, parts.length));
    expect(tiles.sort((a, b) => a - b)).toEqual(parts.map((_, i) => i));
  });
});

test("the sub-convolutions add up to the whole", () => {
  holds(partitioned, ({ params, parts }) => {
    const { groups, batchSize, inChannels, outChannels } = params;
    const operands = operandsOf(params);
    const whole = referenceConv(params, operands).data;
    const sum = new Float64Array(whole.length);
    for (const { slice } of parts) {
      const sub = subConvolution(params, slice);
      const { data } = referenceConv(sub.params, {
        input: view(operands.input, [batchSize, groups, inChannels, ...params.inputShape], {
          ranges: [slice.batch, slice.groups, slice.inChannels, ...sub.inputField],
        }),
        weights: view(operands.weights, [groups, outChannels, inChannels, ...params.kernelShape], {
          ranges: [slice.groups, slice.outChannels, slice.inChannels, ...sub.kernelField],
        }),
      });
      const region = positions([batchSize, groups, outChannels, ...outputShape(params)], {
        ranges: [slice.batch, slice.groups, slice.outChannels, ...slice.field],
      });
      if (region.length !== data.length) throw new Error("a sub-convolution has the wrong shape");
      for (const [n, i] of region.entries()) sum[i] += data[n];
    }
    expect(sum).toEqual(whole);
  });
});
