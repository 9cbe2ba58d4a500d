import { reduceMapping, splitRegions } from "@tileconv/reduce";
import { describe, expect, test } from "vitest";
import { dataDir, readJsonLines } from "../../../test/support/data.js";

describe.skipIf(!dataDir)("golden vectors", () => {
  test("all 110 match", () => {
    const vectors = readJsonLines("cycles/reduceMapping.jsonl");
    expect(vectors).toHaveLength(110);
    for (const { estimator, args, result } of vectors) {
      expect({ reduceMapping, splitRegions }[estimator](args), JSON.stringify(args)).toEqual(result);
    }
  });
});

const args = {
  placement: [[[9, 0, 24]], [[1, 0, 24]]],
  elements: 24,
  chansPerGroup: 4,
  tiles: 16,
  startTile: 4,
  ascending: true,
  multiStage: true,
  dataPathBits: 64,
  partialsType: "float",
  outputType: "float",
};

test("contributors share the work in rank order", () => {
  const work = [
    { tile: 1, regions: [[12, 24]] },
    { tile: 9, regions: [[0, 12]] },
  ];
  expect(reduceMapping(args)).toEqual([[{ rows: [0, 2], work }]]);
});

test.each([
  [{ placement: [] }, /number of rows is 0/],
  [{ placement: [[[0, 0, 20]]] }, /row 0 must cover its 24 elements/],
  [{ placement: [[[16, 0, 24]]] }, /on tiles below 16/],
  [{ startTile: 16 }, /startTile is 16/],
  [{ outputType: "quarter" }, /not quarter/],
])("refuses %j", (change, message) => {
  expect(() => reduceMapping({ ...args, ...change })).toThrow(message);
});

test("splitRegions refuses an empty interval and a grain of 0", () => {
  expect(() => splitRegions({ regions: [[3, 3]], grain: 1, maxParts: 1 })).toThrow(/\[3, 3\] is no interval/);
  expect(() => splitRegions({ regions: [[0, 3]], grain: 0, maxParts: 1 })).toThrow(/grain is 0/);
});
