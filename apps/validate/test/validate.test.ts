import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { dataDir, dataPath } from "../../../test/support/data.js";
import { readReference } from "../src/reference.js";
import { scatterPlot } from "../src/scatter.js";
import { agreement, compare, errorOf, summaryTable } from "../src/simulator.js";

const folder = mkdtempSync(join(tmpdir(), "tileconv-validate-"));
afterAll(() => rmSync(folder, { recursive: true }));

const figures = (cycles) => ({ cycles, totalBytes: 1, maxTileBytes: 1 });
const comparisons = [
  [100, 110],
  [200, 160],
  [300, 450],
  [400, 400],
].map(([theirs, ours]) => ({
  name: "a",
  workload: "conv-training",
  chip: "ipu2",
  simulator: figures(theirs),
  ours: figures(ours),
}));

test("agreement is by rank and by relative error", () => {
  const { rankCorrelation, medianError, bias, worstError } = agreement(comparisons, "cycles");
  expect([rankCorrelation, medianError, bias, worstError].map((x) => x.toFixed(3))).toEqual([
    "0.800",
    "0.150",
    "0.050",
    "0.500",
  ]);
  expect(summaryTable(comparisons, "cycles")).toMatch(/conv-training \| ipu2 \| +4 \| +0\.800 \| +15\.0% \| +\+5\.0%/);
});

test("the scatter plot has a mark for each comparison", () => {
  const marks = (some) => scatterPlot(some).match(/<path/g).length;
  expect(marks([...comparisons, comparisons[0]]) - marks(comparisons)).toBe(1);
});

test("a file is read with a byte-order mark and CRLF, and a bad line is named", () => {
  const shape = { inChannels: 2, outChannels: 2, inputShape: [1], kernelShape: [1] };
  const line = JSON.stringify({
    name: "a",
    workload: "matmul-training",
    ...shape,
    forwardMacs: 4,
    mk1: figures(1),
    mk2: figures(2),
  });
  const path = join(folder, "lines.jsonl");
  writeFileSync(path, `\uFEFF${line}\r\n\r\n`);
  expect(readReference(path)).toMatchObject([{ name: "a", params: shape, simulator: { ipu2: { cycles: 2 } } }]);
  writeFileSync(path, `${line}\n${line.replace("matmul-training", "other")}\n`);
  expect(() => readReference(path)).toThrow(/line 2: .*"other"/);
});

describe.skipIf(!dataDir)("against the simulator", () => {
  test.each(["inception-k1x1-f35x35-c192to32-b4-hhf", "dense-1440x100x200-hhf", "gemm-200x64x10000-hhf"])(
    "%s is within 25%",
    (name) => {
      const layer = readReference(dataPath("reference-cycles.jsonl")).find((one) => one.name === name);
      expect(Math.abs(errorOf(compare(layer, "ipu2")))).toBeLessThan(0.25);
    },
  );
});
