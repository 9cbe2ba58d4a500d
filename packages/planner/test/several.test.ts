import {
  iteratePartitionParallel,
  passParams,
  planConv,
  planFullyConnected,
  planMultiConv,
  resolveParams,
  tileOfPart,
  transformSteps,
} from "@tileconv/planner";
import { describe, expect, test } from "vitest";

const PASSES = ["forward", "inputGradient", "weightGradient"];
const chip = { target: "ipu2", tiles: 64 };

const dense = (batchSize, inChannels, outChannels, more = {}) => ({
  ...{ inputType: "half", batchSize, inChannels, outChannels, inputShape: [1], kernelShape: [1] },
  ...more,
});

function partsOf(params, pass, plan, tiles) {
  const padded = transformSteps(passParams(resolveParams(params), pass), plan).at(-1).after;
  return [...iteratePartitionParallel(padded, plan.partition)].map(({ index, slice }) => ({
    slice,
    tile: tileOfPart(index, plan, tiles),
  }));
}

describe("a fully-connected layer", () => {
  test.each([
    dense(4, 1024, 1000),
    dense(96, 100, 50),
    dense(3, 70, 33, { inputType: "float", groups: 3 }),
    dense(1, 1, 300, { inputShape: [], kernelShape: [] }),
  ])("has a joint plan that never moves the weights: %j", (params) => {
    const plans = planFullyConnected(params, { ...chip, joint: true, enableConvDithering: true });
    const [forward, ...others] = PASSES.map((pass) => {
      expect(planConv(params, { ...chip, pass, plan: plans[pass] })).toEqual(plans[pass]);
      const parts = partsOf(params, pass, plans[pass], chip.tiles).map(({ tile, slice }) => {
        const [field, sum, columns] = [slice.field[1][0], slice.inChannels[0], slice.outChannels[0]];
        const corner = { forward: [sum, field], inputGradient: [field, sum], weightGradient: [columns, field] }[pass];
        return `${tile}: ${slice.groups[0]} ${corner}`;
      });
      return parts.sort();
    });
    expect(others).toEqual([forward, forward]);
  });

  test("gets the cheaper of the joint and the separate plans", () => {
    const kept = [dense(4, 1024, 1024), dense(4096, 16, 3), dense(2000, 2000, 16)].map((params) => {
      const [chosen, joint, separate] = [undefined, true, false].map((joint) =>
        planFullyConnected(params, { ...chip, joint }),
      );
      expect(chosen.cycles).toBe(Math.min(joint.cycles, separate.cycles));
      expect(separate.inputGradient).toMatchObject({ joint: false, phase: "fc-training-backward" });
      return chosen.joint;
    });
    expect(new Set(kept)).toEqual(new Set([true, false]));
  });

  test("has no field", () => {
    expect(() => planFullyConnected(dense(1, 1, 1, { inputShape: [4] }), chip)).toThrow("one element");
  });
});

describe("several convolutions", () => {
  const small = (channels, size) => ({
    params: { inputType: "half", inChannels: channels, outChannels: 16, inputShape: [size, size], kernelShape: [3, 3] },
  });
  const layers = [small(16, 6), small(32, 10), small(0, 4), small(8, 8)];

  test.each([1472, 16, 3])("run at once on disjoint ranges of %i tiles", (tiles) => {
    const options = { target: "ipu2", tiles };
    const { mode, plans } = planMultiConv(layers, { ...options, mode: "parallel" });
    expect(mode).toBe("parallel");
    const used = [0, 1, 3].flatMap((i) =>
      partsOf(layers[i].params, "forward", plans[i], tiles).map(({ tile }) => tile),
    );
    expect(new Set(used).size).toBe(used.length);
    for (const [i, plan] of plans.entries()) expect(planConv(layers[i].params, { ...options, plan })).toEqual(plan);
  });

  test("take fewer cycles at once than in turn, if they are small", () => {
    const [auto, serial] = ["auto", "serial"].map((mode) => planMultiConv(layers, { target: "ipu2", mode }));
    expect(auto.mode).toBe("parallel");
    expect(auto.cycles).toBeLessThan(serial.cycles);
  });

  test("of equal work get tiles to finish at about the same time", () => {
    const { plans, cycles } = planMultiConv(
      [0, 1, 2, 3].map(() => small(64, 30)),
      { target: "ipu2", mode: "parallel" },
    );
    for (const { cost } of plans) expect(cost.cycles).toBeGreaterThan(0.9 * cycles);
  });

  test("share the largest one's serial split", () => {
    const largest = { ...small(64, 10), options: { constraints: { serialSplit: { inChannels: 2 } } } };
    const { mode, plans } = planMultiConv([small(32, 6), largest], { ...chip, mode: "parallel" });
    expect([mode, ...plans.map(({ partition }) => partition.inChanSplit.serial)]).toEqual(["parallel", 2, 2]);
  });

  test("run in turn where they cannot run at once", () => {
    expect(planMultiConv(layers, { target: "ipu2", tiles: 2, mode: "parallel" }).mode).toBe("serial");
    expect(planMultiConv([small(8, 8), small(4, 4)], { mode: "parallel" }).mode).toBe("serial");
    expect(planMultiConv([], chip)).toEqual({ mode: "serial", plans: [], cycles: 0 });
  });
});
