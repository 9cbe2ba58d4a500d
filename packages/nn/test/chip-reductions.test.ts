import { Network, profileNetwork } from "@tileconv/nn";
import { expect, test } from "vitest";
import { expectMatchesInterpreter, randomArray } from "./support/check.js";

test.each([
  ["whole rows on each tile", [300, 40], [1]],
  ["few terms in all", [9, 20], [0]],
  ["a few rows of many columns", [7, 900], [0]],
  ["rows that are grouped as they lie", [211, 90], [0]],
  ["many rows of few columns", [3001, 5], [0]],
  ["one long row", [20_011], [0]],
  ["two long rows", [2, 9001], [1]],
  ["axes on both sides of the kept ones", [2, 401, 3, 6], [1, 3]],
  ["every other axis", [11, 3, 17, 2, 13], [0, 2, 4]],
])("a chip reduces %s", (_, shape, axes) => {
  const net = new Network();
  const x = net.input({ name: "x", shape });
  for (const op of ["mean", "max", "min", "l2"] as const) net.output(op, net.reduce(x, { op, axes }));
  net.output(
    "of a constant",
    net.add(net.reduce(randomArray(shape, 5), { op: "sum", axes }), net.reduce(x, { op: "sum", axes })),
  );
  const turned = net.transpose(x, [...shape.keys()].reverse());
  net.output("turned", net.reduce(turned, { op: "sum", axes }));
  return expectMatchesInterpreter(
    net,
    [5, 150].map((tiles) => ({ target: "ipu2", tiles })),
  );
});

test.each([
  ["groups of channels", (net, x) => net.groupNorm(x, { groups: 4 })],
  ["channels", (net, x) => net.instanceNorm(x)],
  ["whole samples", (net, x) => net.layerNorm(x, { axes: [1, 2, 3] })],
])("normalising %s gets quicker with more tiles than it has results", (_, normalise) => {
  const net = new Network();
  const x = net.conv(net.input({ name: "x", shape: [1, 4, 190, 190] }), { weights: randomArray([24, 4, 1, 1]) });
  net.output(
    "y",
    net.named("norm", () => normalise(net, x)),
  );
  const [few, many] = [32, 256].map((tiles) =>
    profileNetwork(net, { target: "ipu2", tiles, type: "half" }).layers.at(-1),
  );
  expect([few.name, many.cycles < few.cycles / 3]).toEqual(["norm", true]);
});
