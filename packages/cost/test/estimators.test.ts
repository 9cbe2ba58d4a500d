import * as cost from "@tileconv/cost";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

const halfToFloat = { workers: 6, inputType: "half", partialsType: "float" } as const;
const amp = { ...halfToFloat, convUnits: 8, weightBytesPerConvUnit: 32, weightLoadBytesPerCycle: 8 };
const sweep = { ...amp, filterHeight: 1, outChansPerGroup: 8 };
const reduction = {
  depth: 4,
  fastReduce: false,
  dataPathBits: 64,
  workers: 6,
  partialsType: "float",
  outputType: "float",
} as const;

test("the closed forms equal the estimators on the workers' runs", () => {
  const size = fc.integer({ min: 1, max: 23 });
  const shapes = fc.record({ batch: size, height: size, width: size, workers: fc.integer({ min: 1, max: 8 }) });
  const check = fc.property(shapes, ({ batch, height, width, workers }) => {
    const field = { batch, outShape: [height, width], inputDilation: [1, 1], stride: [1, 1], workers };
    const worklists = cost.workerPartition(field).map((runs) => runs.map((run) => run.xEnd - run.xBegin));
    expect(worklists.flat().reduce((a, b) => a + b)).toBe(batch * height * width);
    const perPosition = worklists.map((runs) => [runs, runs]);
    expect(cost.ampNx1InnerFromShape({ ...sweep, ...field, kernelShape: [2, 1] })).toBe(
      cost.ampNx1Inner({ ...sweep, workers, worklists: perPosition, kernelOuter: 2, kernelInner: 1 }),
    );
    const slic = { ...halfToFloat, workers, chains: 2, convGroupsPerGroup: 2, outStride: 1, zeroing: true };
    expect(cost.slicInnerFromShape({ ...slic, ...field })).toBe(cost.slicInner({ ...slic, worklists }));
  });
  fc.assert(check, { seed: 1, numRuns: 200 });
});

test("costs stay exact past 32 bits, and are refused past 53", () => {
  expect(cost.reduce({ ...reduction, elements: 24 * 2 ** 40, singleInput: false })).toBe(6 * (32 + 19 * 2 ** 40));
  expect(() => cost.matMul2({ size: 2 ** 52 })).toThrow(/2\^53/);
});

test("a stage plan uses exact roots", () => {
  // In floating point 1000^(2/3) is just under 100.
  expect(cost.reduceStagePlan({ depth: 1000, multiStage: true })).toEqual([100, 10]);
  expect(cost.reduceStagePlan({ depth: 1e15, multiStage: true })).toEqual([1e10, 1e5]);
});

describe("arguments outside the domain", () => {
  test.each([
    [/run count is 2/, () => cost.amp1x1Inner({ ...amp, zeroing: true, worklists: [[1, 2]] })],
    [/run count is 2/, () => cost.amp1x1InnerFromShape({ ...amp, zeroing: true, batch: 5, outShape: [4] })],
    [
      /multiple of the 8 units/,
      () => cost.ampNx1Inner({ ...sweep, outChansPerGroup: 4, kernelOuter: 1, kernelInner: 1, worklists: [] }),
    ],
    [/at most the 6 workers/, () => cost.amp1x1Inner({ ...amp, zeroing: true, worklists: Array(7).fill([1]) })],
    [
      /inputType is "float"/,
      () => cost.amp1x1Inner({ ...amp, inputType: "float", partialsType: "half", zeroing: true, worklists: [] }),
    ],
    [/length is 0/, () => cost.vmacInner({ ...halfToFloat, convGroupsPerGroup: 4, worklists: [[0]] })],
    [/multiple of 4/, () => cost.reduce({ ...reduction, elements: 6, singleInput: true })],
    [
      /convGroups is 0/,
      () => cost.hmacOuter({ ...halfToFloat, use1x1: false, innerCycles: 1, convGroups: 0, inGroups: 1, outGroups: 1 }),
    ],
  ])("%s", (message, call) => {
    expect(call).toThrow(message);
  });
});
