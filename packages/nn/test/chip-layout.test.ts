import * as cost from "@tileconv/cost";
import { compileNetwork, Network, profileNetwork, type Value } from "@tileconv/nn";
import { describe, expect, test } from "vitest";
import { expectMatchesInterpreter, randomArray } from "./support/check.js";

const conv = (net: Network, name: string, x: Value, channels: number, kernel = 1) =>
  net.named(name, () =>
    net.conv(x, {
      weights: randomArray([channels, x.shape[1], kernel, kernel], kernel, 0.2),
      bias: randomArray([channels]),
      padding: "same",
    }),
  );

describe("activations in blocks of channels", () => {
  function residual(shape: number[], channels: number, pool: (net: Network, x: Value) => Value): Network {
    const net = new Network();
    const stem = conv(net, "stem", net.input({ name: "x", shape }), channels);
    const pooled = net.named("pool", () => pool(net, stem));
    const sum = net.relu(net.add(conv(net, "branch", pooled, channels), pooled));
    net.output("y", conv(net, "last", sum, 4, 3));
    return net;
  }
  const window = { kernel: 3, stride: 2, padding: 1 };

  test.each([
    ["maximum", 32, (net: Network, x: Value) => net.maxPool(x, window)],
    ["average", 48, (net: Network, x: Value) => net.averagePool(x, window)],
  ])("the %s of %i channels and a residual give the interpreter's answer", (_, channels, pool) =>
    expectMatchesInterpreter(residual([2, 4, 7, 6], channels, pool), [{ target: "ipu2", tiles: 7 }]),
  );

  test("a tile's epilogue and pool have many positions of one block", () => {
    const net = residual([1, 16, 12, 12], 256, (own, x) => own.maxPool(x, { kernel: 2 }));
    const { steps } = profileNetwork(net, { target: "ipu2", tiles: 16, type: "half" }).profile;
    const cycles = (name: string) => steps.find((step) => step.name === name)?.computeCycles;
    const half = { type: "half", workers: 6 } as const;
    const inPlace = { ...half, elements: 36 * 16, inPlace: true };
    const published =
      cost.biasAdd({ ...half, rows: 36, columns: 16 }) +
      cost.binary({ ...inPlace, op: "add" }) +
      cost.unary({ ...inPlace, op: "relu" });
    // The rest is the copying of what the tile already holds.
    expect(cycles("branch/epilogue")).toBeGreaterThanOrEqual(published);
    expect(cycles("branch/epilogue")).toBeLessThan(1.2 * published);
    // Each worker has one row of 6 outputs, of 4 vectors each.
    const worklists = Array.from({ length: 6 }, () => [[6, 6, 6, 6]]);
    const pool = { op: "max", channelBlocks: 1, vectorsPerBlock: 4, positions: 36, worklists, workers: 6 } as const;
    expect(cycles("pool/pool")).toBe(cost.pooling(pool));
  });
});

describe("a layer beside a large live activation", () => {
  const chip = { target: "ipu2", tiles: 4 } as const;

  function crowded(liveKiBPerTile: number): Network {
    const net = new Network();
    const live = net.input({ name: "live", shape: [chip.tiles * liveKiBPerTile, 256] });
    net.output("y", conv(net, "conv", net.input({ name: "x", shape: [1, 128, 20, 20] }), 64, 3));
    net.output("later", net.reduce(live, { op: "max", axes: [1] }));
    return net;
  }

  test("gets only the room that is left, unless the proportion is given", async () => {
    const net = crowded(280);
    const alone = { ...chip, availableMemoryProportion: 0.6 };
    expect(profileNetwork(net, alone).overflow).toBeDefined();
    await expect(compileNetwork(net, alone)).rejects.toThrow("but needs");
    expect(profileNetwork(net, chip).overflow).toBeUndefined();
    await expectMatchesInterpreter(net, [chip]);
  });

  test("gets it in a graph of many steps on a whole chip, too", () => {
    const net = new Network();
    const live = net.input({ name: "live", shape: [1472 * 420, 256] });
    net.output("y", conv(net, "conv", net.input({ name: "x", shape: [16, 256, 56, 56] }), 256, 1));
    net.output("later", net.reduce(live, { op: "max", axes: [1] }));
    const small = net.input({ name: "small", shape: [8] });
    for (let i = 0; i < 1500; i++) net.output(`small${i}`, net.relu(small));
    const overflowOf = (options) => profileNetwork(net, { target: "ipu2", ...options }).overflow;
    expect(overflowOf({ availableMemoryProportion: 0.6 })).toBeDefined();
    expect(overflowOf({})).toBeUndefined();
  });

  test("keeps its plan where there is room, and is reported where there is none", () => {
    const { cycles } = profileNetwork(crowded(1), { ...chip, availableMemoryProportion: 0.6 });
    expect(profileNetwork(crowded(1), chip).cycles).toBe(cycles);
    expect(profileNetwork(crowded(600), chip).overflow).toBeDefined();
  });
});
