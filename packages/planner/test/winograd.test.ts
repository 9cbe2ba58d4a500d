import { planChipWinograd, winogradPartition } from "@tileconv/planner";
import { describe, expect, test } from "vitest";
import { dataDir, readJsonLines } from "../../../test/support/data.js";

describe.skipIf(!dataDir)("golden vectors", () => {
  test("all 120 match", () => {
    const vectors = readJsonLines("cycles/winogradPartition.jsonl");
    expect(vectors).toHaveLength(120);
    for (const { args, result } of vectors) expect(winogradPartition(args), JSON.stringify(args)).toEqual(result);
  });
});

const args = {
  inHeight: 28,
  inWidth: 28,
  padY: 1,
  padX: 1,
  inChans: 64,
  outChans: 32,
  inChansPerGroup: 16,
  outChansPerGroup: 8,
  resultChansPerGroup: 8,
  inputType: "half",
  partialsType: "float",
  tiles: 200,
  workers: 6,
  exchangeBytesPerCycle: 4,
  convUnits: 8,
  weightsPerConvUnit: 16,
  weightLoadBytesPerCycle: 8,
};
const params = {
  inputType: "half",
  inChannels: 64,
  outChannels: 32,
  inputShape: [28, 28],
  kernelShape: [3, 3],
  input: { paddingLower: [1, 1], paddingUpper: [1, 1] },
};
const options = { target: "ipu2", tiles: 200 };
const blocks = { inChansPerGroup: 16, outChansPerGroup: 8 };

test.each([
  [{ inHeight: 2, padY: 0 }, /at least 3×3/],
  [{ outChansPerGroup: 2 }, /outChansPerGroup is 2, but must be a multiple of 4/],
  [{ inChans: 40 }, /must divide its channel count/],
  [{ outChans: 24, resultChansPerGroup: 12 }, /one must divide the other/],
  [{ tiles: 0 }, /tiles is 0/],
  [{ inputType: "float", partialsType: "half" }, /float partials/],
])("winogradPartition refuses %j", (change, message) => {
  expect(() => winogradPartition({ ...args, ...change })).toThrow(message);
});

test("a plan under the published costs is winogradPartition's", () => {
  const { patchTiles, inGroupTiles, outGroupTiles, compute, exchange, total } = winogradPartition(args);
  const expected = { patchTiles, inGroupTiles, outGroupTiles, cost: { cycles: total, compute, exchange } };
  expect(planChipWinograd(params, options, blocks)).toMatchObject(expected);
});

test("the corrected model mends the float rate, the size of partials and the complete stage", () => {
  const split = { ...blocks, inChansPerGroup: 8, patchTiles: 14, inGroupTiles: 2, outGroupTiles: 1 };
  const [published, corrected] = ["published", "corrected"].map((costModel) => ({
    half: planChipWinograd(params, { ...options, costModel }, split).cost,
    float: planChipWinograd({ ...params, inputType: "float" }, { ...options, costModel }, split).cost,
  }));
  // 256 matrices of 16 × 8 floats, each applied to 14 patches: 3 for each worker.
  expect(published.float.compute.accumulate).toBe(256 * (4 + 32 + 4 * 18));
  expect(corrected.float.compute.accumulate).toBe(256 * (4 + 64 + 8 * 18));
  expect(corrected.half.exchange.reduce).toBe(2 * published.half.exchange.reduce);
  expect(corrected.half.exchange.complete).toBe(4 * published.half.exchange.complete);
});

test("memory is reported, bounded, and the bound relaxed with a warning", () => {
  const plan = (more) => planChipWinograd(params, { ...options, ...more });
  const [fastest, smallest] = [plan({}), plan({ availableMemoryProportion: 0 })];
  expect(smallest.cost.tempBytes).toBeLessThan(fastest.cost.tempBytes);
  const bounded = plan({ availableMemoryProportion: (fastest.cost.tempBytes - 1) / 638_976 });
  expect(bounded.cost.tempBytes).toBeLessThan(fastest.cost.tempBytes);
  expect(bounded.warning).toBeUndefined();
  expect(plan({ tiles: 1 })).toMatchObject({
    warning: expect.stringMatching(/no Winograd plan fits/),
    overflow: { tileBytes: 638_976 },
  });
});

test.each([
  [{ groups: 2 }, {}, /one group, not 2/],
  [{ kernelShape: [5, 3] }, {}, /spans 3×3, not 5×3/],
  [{ inputType: "quarter" }, {}, /not quarter/],
  [{}, { constraints: { serialSplit: { inChannels: 2 } } }, /constraint serialSplit/],
  [{}, { constraints: { inChanSplit: { parallel: 17 } } }, /a split exceeds/],
  [{}, { constraints: { inChansPerGroup: 6 } }, /multiple of 4/],
  [{}, { target: "host" }, /must be a chip/],
])("a plan is refused for %j %j", (change, more, message) => {
  expect(() => planChipWinograd({ ...params, ...change }, { ...options, ...more })).toThrow(message);
});
