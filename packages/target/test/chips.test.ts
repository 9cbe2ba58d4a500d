import { chips, peakMacsPerTileCycle, vectorWidth } from "@tileconv/target";
import { expect, test } from "vitest";

// Graphcore's published peak rates, in TFLOP/s.
test.each([
  ["ipu1", "float", 31.1],
  ["ipu1", "half", 124.5],
  ["ipu2", "float", 62.5],
  ["ipu2", "half", 250],
  ["bow", "half", 350],
  ["ipu21", "half", 280],
  ["ipu21", "quarter", 560],
])("%s reaches its published peak in %s", (name, inputType, teraflops) => {
  const chip = chips[name];
  const macs = peakMacsPerTileCycle(chip, { inputType, partialsType: inputType === "float" ? "float" : "half" });
  expect(Math.abs((2 * macs * chip.tiles * chip.clockMHz) / 1e6 / teraflops - 1)).toBeLessThan(0.01);
});

test("a load holds 2 floats, 4 halves or 8 quarters", () => {
  expect(["float", "half", "quarter"].map((type) => vectorWidth(chips.ipu21, type))).toEqual([2, 4, 8]);
});
