import { matmulParams, profileConv } from "@tileconv/conv";
import { median } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { dataDir, dataPath } from "../../../test/support/data.js";
import { estimate, gapOf } from "../src/estimates.js";
import { shareOfPeak } from "../src/rates.js";
import { readReference } from "../src/reference.js";
import { agreement, compare } from "../src/simulator.js";

describe.skipIf(!dataDir)("the conv-training layers on ipu2", () => {
  const layers = () =>
    readReference(dataPath("reference-cycles.jsonl")).filter((one) => one.workload === "conv-training");

  test("agree with the simulator", () => {
    const comparisons = layers().map((layer) => compare(layer, "ipu2"));
    const { rankCorrelation, medianError } = agreement(comparisons, "cycles");
    expect(rankCorrelation).toBeGreaterThanOrEqual(0.9);
    expect(medianError).toBeLessThanOrEqual(0.1);
  });

  test("have plans that agree with their profiles, and stay below the peak", () => {
    const estimates = layers().map(estimate);
    expect(median(estimates.map((one) => Math.abs(gapOf(one))))).toBeLessThanOrEqual(0.1);
    expect(Math.max(...estimates.map((one) => one.shareOfPeak))).toBeLessThan(1);
  });
});

test.each(["float", "half"])("a large %s matmul reaches half of the peak", (type) => {
  const params = matmulParams({ m: 4096, k: 4096, n: 4096, inputType: type });
  const { cycles } = profileConv(params, { target: "ipu2", partialsType: type });
  const share = shareOfPeak(4096 ** 3, cycles, { inputType: type, partialsType: type });
  expect(share).toBeGreaterThanOrEqual(0.5);
  expect(share).toBeLessThan(1);
});
