import { relativeError } from "@tileconv/conv";
import { parseProfile, parseSystemProfile } from "@tileconv/engine";
import { compileNetwork, Network, type ProfileNetworkOptions, profileNetwork, scaleSystem } from "@tileconv/nn";
import { chips, roundTo, sumOf } from "@tileconv/target";
import { expect, test } from "vitest";
import { allReduceSeconds } from "../src/system/time.js";
import { randomArray } from "./support/check.js";
import { residualNetwork } from "./support/residual-network.js";

const net = residualNetwork({ blocks: 8, channels: 16 });
const WEIGHTS = 2 * 16 * 9 + 16 * 16 * 16 * 9 + 17 * 2 * 16 + 2 * 16;
const profile = (options: ProfileNetworkOptions = {}) =>
  profileNetwork(net, { target: "ipu2", tiles: 8, type: "half", ...options });
const training = (options: ProfileNetworkOptions = {}) => profile({ pass: "training", ...options });
const total = (amounts: object) => sumOf(Object.values(amounts), (x) => x);
const [forward, alone] = [profile(), training()];

test("a step of training does three products for each but the first, and says what is live at its peak", () => {
  expect(alone.macs).toBe(3 * forward.macs - forward.layers.find(({ name }) => name === "stem").macs);
  const [{ peakBytes, gradientBytes }] = alone.system.stages;
  expect(gradientBytes).toBe(2 * WEIGHTS);
  expect(total(peakBytes)).toBe(alone.maxTileBytes);
  // Each of 16 layers keeps its centred sums and its result, an eighth of each on a tile.
  expect(peakBytes.activations).toBeGreaterThan(30 * 2 * 16 * 100);
  for (const held of ["weights", "gradients", "optimiserState"])
    expect(peakBytes[held] / (WEIGHTS / 4), held).toBeCloseTo(1.05, 0);
  expect(training({ optimiser: { kind: "adam" } }).system.stages[0].peakBytes.optimiserState).toBe(
    4 * peakBytes.optimiserState,
  );
});

test("recomputation trades cycles for memory, streaming trades time for it, and freezing saves both", () => {
  const [before, again] = [alone, training({ recompute: true })];
  expect(again.system.stages[0].peakBytes.activations).toBeLessThan(
    0.5 * before.system.stages[0].peakBytes.activations,
  );
  expect(again.cycles).toBeGreaterThan(before.cycles);
  expect(again.cycles).toBeLessThan(before.cycles + 1.2 * before.system.stages[0].forwardSeconds * 1330e6);
  expect(training({ recompute: ["block4"] }).system.stages[0].checkpoints).toEqual(["block4"]);
  const { stages, secondsByCause } = training({ streamState: true }).system;
  expect([stages[0].peakBytes.optimiserState, secondsByCause.streaming]).toEqual([0, (4 * WEIGHTS) / 9.6e9]);
  expect(training({ freeze: [/stem|block/] }).macs).toBe(forward.macs + 8 * 2 * 16);
});

test("a large parameter's streamed state is on the chip a piece at a time", () => {
  const wide = new Network({ trainable: true });
  wide.output("y", wide.linear(wide.input({ name: "x", shape: [1, 301] }), { weights: randomArray([401, 301]) }));
  const [kept, streamed] = [false, true].map((streamState) =>
    profileNetwork(wide, { target: "ipu2", tiles: 8, pass: "training", optimiser: { kind: "adam" }, streamState }),
  );
  const updateOf = ({ profile }) => profile.steps.filter(({ name }) => name === "(update)/apply");
  const stateBytes = (8 * 401 * 301) / 8;
  const [whole, pieces] = [kept, streamed].map((each) =>
    Math.max(...updateOf(each).map((step) => step.maxTileLiveBytes)),
  );
  expect(whole - pieces).toBeGreaterThan(0.7 * stateBytes);
  // The pieces are all of the work.
  expect(sumOf(updateOf(streamed), (step) => step.computeCycles) / updateOf(kept)[0].computeCycles).toBeCloseTo(1.1, 0);
});

test("a stage that holds several micro-batches still keeps checkpoints where they save memory", () => {
  const [first] = training({ stages: ["block8"], microBatches: 8, recompute: true }).system.stages;
  const [plain] = training({ stages: ["block8"], microBatches: 8, recompute: ["block8"] }).system.stages;
  expect([first.checkpoints.length > 0, plain.checkpoints]).toEqual([true, []]);
  expect(first.peakBytes.activations).toBeLessThan(plain.peakBytes.activations);
});

test("replicas add an all-reduce, and nothing else", () => {
  const { system } = training({ chips: 4 });
  const allReduce = 4 * (16e-6 + (2 * WEIGHTS) / 4 / 32e9);
  expect(system.seconds - alone.system.seconds).toBeCloseTo(allReduce, 12);
  expect(system.samplesPerSecond).toBeCloseTo(32 / system.seconds, 6);
  expect(scaleSystem(alone, { chips: 4 })).toEqual(system);
  expect(() => scaleSystem(alone, { microBatches: 4 })).toThrow("profile the network again");
  expect(profile({ chips: 4 }).samplesPerSecond).toBeCloseTo(4 * forward.samplesPerSecond, 6);
});

test.each([
  [{ bytes: 51e6, replicas: 64, stages: 1 }, 64 * (16e-6 + 51e6 / 64 / 32e9)],
  [{ bytes: 51e6, replicas: 16, stages: 1 }, 30 * (16e-6 + 51e6 / 32 / 32e9)],
  [{ bytes: 51e6, replicas: 4, stages: 4 }, 6 * (16e-6 + 51e6 / 4 / 32e9)],
  [{ bytes: 51e6, replicas: 256, stages: 1 }, 256 * (16e-6 + 51e6 / 256 / 12.5e9)],
  [{ bytes: 51e6, replicas: 1, stages: 4 }, 0],
])("the all-reduce of %j", (ring, seconds) =>
  expect(allReduceSeconds(chips.ipu2.links, ring)).toBeCloseTo(seconds, 12),
);

test("a pipeline is balanced, holds more in its first stages, and takes what the grouped schedule does", () => {
  const piped = training({ chips: 8, stages: 4, microBatches: 40 });
  const { stages, seconds, secondsByCause, replicas, slots } = piped.system;
  expect([replicas, piped.macs]).toEqual([2, alone.macs]);
  expect(stages.map(({ firstLayer }) => firstLayer)).toEqual(["stem", "block3", "block5", "block7"]);
  expect(stages.map(({ heldMicroBatches }) => heldMicroBatches)).toEqual([7, 5, 3, 1]);
  expect(
    stages.map(({ sentBytes, returnedBytes }) => [sentBytes, returnedBytes].map((bytes) => bytes / 25_600)),
  ).toEqual([
    [1, 0],
    [1, 1],
    [1, 1],
    [0, 1],
  ]);
  expect(sumOf(stages, ({ gradientBytes }) => gradientBytes)).toBe(2 * WEIGHTS);
  expect(stages[1].peakBytes.activations).toBeGreaterThan(1.5 * stages[2].peakBytes.activations);
  expect(total(secondsByCause)).toBeCloseTo(seconds, 12);
  const turn = sumOf(["forward", "backward"], (work) =>
    Math.max(...slots.filter((slot) => slot.work === work).map((slot) => slot.seconds)),
  );
  const passing = seconds - secondsByCause.update - secondsByCause.allReduce;
  expect(passing).toBeGreaterThan(42 * turn);
  expect(passing).toBeLessThanOrEqual(46 * turn);
  const startOf = (work, stage) =>
    slots.find((slot) => slot.work === work && slot.stage === stage && slot.microBatch === 2).startSeconds;
  const order = [
    ...[0, 1, 2, 3].map((stage) => startOf("forward", stage)),
    ...[3, 2, 1, 0].map((stage) => startOf("backward", stage)),
  ];
  expect(order).toEqual(order.toSorted((a, b) => a - b));
  const stored = JSON.parse(JSON.stringify(piped));
  expect([parseProfile(stored.profile), parseSystemProfile(stored.system)]).toEqual([stored.profile, stored.system]);
});

test("stages are cut at named layers, and one micro-batch leaves them idle", () => {
  const { system } = profile({ stages: ["block2", "block3"] });
  expect(system.stages.map(({ lastLayer }) => lastLayer)).toEqual(["block1", "block2", "head"]);
  expect(system.bound).toBe("imbalance");
  expect(system.seconds).toBeGreaterThan(sumOf(system.stages, ({ forwardSeconds }) => forwardSeconds));
});

test("a stage that would overflow hands layers on, though that is slower", () => {
  const heavy = new Network();
  let x = heavy.input({ name: "x", shape: [1, 16, 24, 24] });
  for (let i = 0; i < 4; i++) x = heavy.conv(x, { weights: randomArray([16, 16, 3, 3], i + 1), padding: 1 });
  x = heavy.reshape(heavy.maxPool(x, { kernel: 3 }), [1, 1024]);
  for (let i = 0; i < 2; i++) x = heavy.linear(x, { weights: randomArray([1024, 1024], i + 1) });
  heavy.output("y", x);
  const firstOfSecond = (tileMemoryBytes) => {
    const { overflow, system } = profileNetwork(heavy, {
      target: { extends: "ipu2", tiles: 16, tileMemoryBytes },
      type: "half",
      stages: 2,
    });
    return [overflow, system.stages[1].firstLayer];
  };
  expect(firstOfSecond(2 ** 20)).toEqual([undefined, expect.not.stringMatching("linear2")]);
  expect(firstOfSecond(2 ** 18)).toEqual([undefined, "linear2"]);
});

test("the host's link costs time, unless tiles are set aside for it", () => {
  expect(forward.system.secondsByCause.host).toBeCloseTo((2 * 8 * (200 + 2)) / 3.125e9, 12);
  const { system, profile: steps } = profile({ ioTiles: 2 });
  expect([system.secondsByCause.host, steps.target.tiles]).toEqual([0, 6]);
});

test("energy follows the target's coefficients, and the layers add up to the whole", () => {
  const { byCause, joules } = forward.energy;
  expect(sumOf(forward.layers, ({ energy }) => energy.joules)).toBeCloseTo(joules, 12);
  expect(byCause.exchange / 1e-12).toBeCloseTo(12 * sumOf(forward.profile.steps, (step) => step.exchangedBytes), 3);
  expect(byCause.constant).toBeCloseTo(8 * chips.ipu2.energy.wattsPerTile * forward.seconds, 12);
  const dearer = profile({ target: { extends: "ipu2", energy: { halfMacPJ: 1.72 } } }).energy;
  expect((dearer.joules - joules) / 1e-12).toBeCloseTo(forward.macs, 1);
  expect(profile({ chips: 2, microBatches: 3 }).system.energy.byCause.arithmetic).toBeCloseTo(
    6 * byCause.arithmetic,
    12,
  );
});

test("layers that are alike share their code", () => {
  const codeOf = (blocks) =>
    profileNetwork(residualNetwork({ blocks, channels: 32 }), { target: "ipu2", tiles: 32, pass: "training" }).system
      .stages[0].peakBytes.code;
  expect(codeOf(6)).toBeLessThan(1.5 * codeOf(2));
});

test("in quarter a network is quicker on a chip that has the units, and runs with quarter's rounding", async () => {
  const wide = residualNetwork({ blocks: 1, channels: 64 });
  const [half, quarter] = (["half", "quarter"] as const).map((type) =>
    profileNetwork(wide, { target: "ipu21", tiles: 8, type, partialsType: "half" }),
  );
  expect(quarter.cycles).toBeLessThan(0.8 * half.cycles);
  expect(training({ target: "ipu21", type: "quarter" }).macs).toBe(alone.macs);
  // Quarter holds these weights at any scale, so only the input is rounded.
  const [x, weights] = [
    randomArray([4, 64], 1),
    { shape: [16, 64], data: randomArray([16, 64], 2).data.map((w) => Math.round(8 * w) / 8) },
  ];
  const product = async (round, options) => {
    const net = new Network();
    net.output("y", net.linear(net.input({ name: "x", shape: x.shape }), { weights }));
    using model = await compileNetwork(net, options);
    return (await model.run({ x: x.data.map(round) })).y.data;
  };
  const onChip = await product((value) => value, { target: "ipu21", tiles: 4, type: "quarter" });
  expect(relativeError(onChip, await product((value) => roundTo(roundTo(value, "half"), "quarter"), {}))).toBeLessThan(
    2 ** -8,
  );
  expect(relativeError(onChip, await product((value) => value, {}))).toBeGreaterThan(2 ** -7);
});

test.each([
  [{ chips: 6, stages: 4 }, "a multiple of the 4 stages"],
  [{ stages: 40 }, "only 11 layers"],
  [{ stages: ["block5", "block2"] }, 'stages names "block2", which leaves'],
  [{ stages: ["neck"] }, "no such layer"],
  [{ recompute: true }, "recompute has no effect on a forward pass"],
  [{ ioTiles: 8 }, "from 0 to 7"],
  [{ target: "ipu21", pass: "training", streamState: true }, "no streaming memory"],
])("%j is refused", (options, message) => expect(() => profile(options)).toThrow(message));

test("every figure of a chip's links, streaming memory and energy changes a step's time or energy", () => {
  const net = residualNetwork({ blocks: 1 });
  const [step, pass] = [{ pass: "training", stages: 3, chips: 96, streamState: true }, {}] as const;
  const runs = {
    floatMacPJ: pass,
    floatAddPJ: pass,
    halfMacPJ: { type: "half" },
    halfAddPJ: { type: "half" },
    quarterMacPJ: { type: "quarter" },
  };
  const cost = (field, change) => {
    const { system } = profileNetwork(net, {
      ...(runs[field] ?? step),
      target: { extends: "ipu2", tiles: 2, ...change },
    });
    return [system.seconds, system.energy.joules];
  };
  const usual = cost("", {});
  for (const group of ["links", "streamingMemory", "energy"]) {
    for (const [field, value] of Object.entries<number>(chips.ipu2[group])) {
      if (field !== "capacityGB")
        expect(cost(field, { [group]: { [field]: 2 * value } }), field).not.toEqual(
          field in runs ? cost(field, {}) : usual,
        );
    }
  }
  expect(() => cost("", { streamingMemory: { capacityGB: 1e-7 } })).toThrow("GB of streaming memory");
});

test("in inference, a first stage that waits for the host is given less", () => {
  const firstSeconds = (hostGBps) =>
    profile({ target: { extends: "ipu2", links: { hostGBps } }, stages: 2 }).system.stages[0].forwardSeconds;
  expect(firstSeconds(0.02)).toBeLessThan(0.8 * firstSeconds(100));
});

test("frozen layers have no backward pass, so their stage takes more of them", () => {
  const lastBlock = (freeze) => Number(training({ stages: 2, freeze }).system.stages[0].lastLayer.replace("block", ""));
  expect(lastBlock(["stem", /block[1-4]/])).toBeGreaterThan(lastBlock([]));
});

test("a system that is scaled keeps what is not changed", () => {
  expect(scaleSystem(profile({ chips: 4 }), { microBatches: 8 })).toMatchObject({ chips: 4, microBatches: 8 });
});
