import { renderReport } from "@tileconv/report";
import { describe, expect, test } from "vitest";
import { digestRun } from "../src/digest/run.js";
import { bytes, change, duration, percent } from "../src/format.js";
import { table, tableRun } from "./runs.js";

const titles = (run) => digestRun(run).findings.map(({ title }) => title);

describe("layers profiled alone", () => {
  test("their times add up, and memory is the fullest one's", () => {
    const run = tableRun();
    const own = run.layers.map(({ profile }) => profile);
    const { profile, layers } = digestRun(run);
    expect(profile.cycles).toBe(own[0].cycles + own[1].cycles + own[2].cycles);
    expect(profile.maxTileBytes).toBe(own[1].maxTileBytes);
    expect(layers.map(({ steps }) => steps.map((index) => profile.steps[index]))).toEqual(
      own.map(({ steps }) => steps),
    );
    expect(profile.steps[profile.peak.step]).toBe(own[1].steps[own[1].peak.step]);
  });

  test("training counts the work of three passes", () => {
    const [layer] = digestRun(tableRun({ layers: [table[2]], pass: "training" })).layers;
    expect(layer.macs).toBe(3 * 64 * 10 * 4 * 4);
  });
});

describe("findings", () => {
  test("an overflow comes first, and names the tile", () => {
    const run = tableRun({ layers: [table[1]], changes: { tileMemoryBytes: 4096, memoryElementBytes: 1024 } });
    const [first] = digestRun(run).findings;
    expect(first).toMatchObject({ title: "It does not fit", severe: true });
    expect(first.text).toContain(`Tile ${run.layers[0].profile.overflow.tile} needs`);
    expect(titles(tableRun())).not.toContain("It does not fit");
  });

  test("exchange binds only where it outlasts the computing", () => {
    const params = { inChannels: 256, outChannels: 256, inputShape: [256], kernelShape: [1], inputType: "half" };
    const withRate = (exchangeBytesPerCycle) =>
      titles(
        tableRun({ layers: [{ name: "matmul", params }], partialsType: "half", changes: { exchangeBytesPerCycle } }),
      );
    expect(withRate(1)).toContain("Bound by exchange");
    expect(withRate(64)).not.toContain("Bound by exchange");
  });

  test("a layer too small for the chip leaves tiles idle", () => {
    const params = { inChannels: 1, outChannels: 1, inputShape: [2], kernelShape: [1] };
    expect(titles(tableRun({ layers: [{ name: "tiny", params }] })).join()).toMatch(/tiles are idle/);
  });

  test("padding is found where channels do not fill the method's blocks", () => {
    const constraints = { method: "amp", swapOperands: false, partialChansPerGroup: 16, outChanFlattenDims: [] };
    const withOutputs = (outChannels) =>
      tableRun({ layers: [{ name: "a", params: { ...table[1].params, outChannels } }], constraints });
    expect(digestRun(withOutputs(4)).layers[0].plans[0].paddingShare).toBe(0.75);
    expect(titles(withOutputs(4)).join()).toMatch(/Padding wastes/);
    expect(titles(withOutputs(64)).join()).not.toMatch(/Padding/);
  });
});

test("what cannot be shown is refused", () => {
  const { target, layers } = tableRun({ layers: [table[2]] });
  expect(() => renderReport({ title: "t" })).toThrow('report "t" needs a run or a sweep');
  expect(() => renderReport({ title: "t", run: { target } })).toThrow(/neither a profile nor layers/);
  expect(() => renderReport({ title: "t", run: { target, layers: [...layers, { name: "b" }] } })).toThrow(/layer "b"/);
  expect(() => renderReport({ title: "t", sweeps: [{ field: "tiles", points: [] }] })).toThrow(/"tiles" has no points/);
});

test("figures carry their units", () => {
  expect([0, 1023, 638_976, 1.5 * 2 ** 30].map(bytes)).toEqual(["0 B", "1,023 B", "624 KiB", "1.5 GiB"]);
  expect([0, 1.234e-6, -0.0025, 75].map(duration)).toEqual(["0 ns", "1.23 µs", "-2.5 ms", "75 s"]);
  expect([0, 0.034, 0.5].map(percent)).toEqual(["0%", "3.4%", "50%"]);
  expect([50, 100, 120, 310].map((value) => change(value, 100))).toEqual([
    "50% less",
    "the same",
    "20% more",
    "3.1× as much",
  ]);
});
