import { referenceConv } from "@tileconv/conv";
import fc from "fast-check";
import { compileConv, profileConv } from "tileconv";
import { expect, test } from "vitest";
import { randomIntegers } from "../../../test/support/data.js";
import { fuzzSettings, fuzzTimeout } from "../../../test/support/fuzz.js";

const of = fc.constantFrom;
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const [units, loads] = [of(0, 8, 16), of(1, 2, 4, 8, 16, 64)];

const changes = some({
  workers: of(1, 2, 5, 64),
  dataPathBits: of(32, 128, 256),
  exchangeBytesPerCycle: of(1, 3, 4096),
  tilesPerExchangeBus: of(1, 3, 64),
  memcpyBytesPerCycle: of(1, 3, 4096),
  memoryElementBytes: of(1, 2 ** 30),
  convUnits: some({ floatToFloat: units, halfToFloat: units, halfToHalf: units, quarterToHalf: of(0, 16) }),
  inputLoadElements: some({ float: loads, half: loads, quarter: loads }),
  weightBytesPerConvUnit: of(8, 16, 64, 512),
  weightLoadBytesPerCycle: of(8, 32, 256),
  repeatLimit: of(8, 2 ** 32),
  syncCycles: of(0, 1e9),
});

const layers = fc.record({
  inputType: of("float", "half", "quarter"),
  groups: of(1, 4),
  inChannels: of(1, 5, 16),
  outChannels: of(1, 16),
  inputShape: of([6, 5]),
  kernelShape: of([1, 1], [3, 3]),
});

test("any valid chip costs a layer and gives its result", { timeout: fuzzTimeout }, async () => {
  const choices = fc.record({
    tiles: of(1, 3, 8),
    partialsType: of("float", "half"),
    use128BitConvUnitLoad: fc.boolean(),
  });
  const property = fc.asyncProperty(changes, layers, choices, async (change, params, chosen) => {
    const options = { ...chosen, target: { extends: "ipu21", ...change } };
    const { cycles } = profileConv(params, options);
    expect(Number.isSafeInteger(cycles) && cycles > 0, `cycles is ${cycles}`).toBe(true);
    const input = randomIntegers([params.groups, params.inChannels, ...params.inputShape], 1);
    const weights = randomIntegers([params.groups, params.outChannels, params.inChannels, ...params.kernelShape], 2);
    const conv = await compileConv(params, { ...options, weights, threads: 1 });
    const { data } = await conv.run({ input }).finally(conv.dispose);
    const expected = referenceConv(params, { input, weights }).data;
    expect(data.findIndex((value, at) => value !== expected[at])).toBe(-1);
  });
  await fc.assert(property, fuzzSettings(30));
});
