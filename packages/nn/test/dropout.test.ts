import { availableBackends } from "@tileconv/jit";
import { compileNetwork, compileTrainer, Network, profileNetwork } from "@tileconv/nn";
import { indices, product, sumOf } from "@tileconv/target";
import { expect, test } from "vitest";

const SHAPE = [6, 10, 9, 11];
const COUNT = product(SHAPE);
const x = new Float32Array(COUNT).fill(1);

/** With weights of 1 and a mean as the loss, the gradient of each half of the output is its mask, scaled. */
function twoDropouts(options) {
  const net = new Network();
  const input = net.input({ name: "x", shape: SHAPE });
  const halves = ["a", "b"].map((name) =>
    net.dropout(net.mul(input, net.parameter({ name, data: x, shape: SHAPE })), options),
  );
  net.output("y", net.concat(halves));
  return net;
}

async function masks(dropout, options = {}) {
  using trainer = await compileTrainer(twoDropouts(dropout), { loss: "mean", learningRate: 0, ...options });
  expect(trainer.inputs.map(({ name }) => name)).toEqual(["x"]);
  const found = [];
  for (const _ of indices(2)) {
    const { loss } = await trainer.step({ inputs: { x } });
    const { a, b } = await trainer.gradients();
    // The backward pass has the forward one's mask.
    expect(sumOf([...a.data, ...b.data], (g) => g)).toBeCloseTo(loss, 4);
    found.push(
      ...[a, b].map(({ data }) => Array.from(data, (g) => Math.round(1e4 * g * 2 * COUNT * (1 - dropout.rate)) / 1e4)),
    );
  }
  return found;
}

const shareOf = (holds) => indices(COUNT).filter(holds).length / COUNT;

test("elements are dropped at the rate and apart, in each layer, in each batch and under each seed", async () => {
  const all = [...(await masks({ rate: 0.3 })), ...(await masks({ rate: 0.3 }, { seed: 1 }))];
  for (const [n, mask] of all.entries()) {
    expect(new Set(mask)).toEqual(new Set([0, 1]));
    expect(Math.abs(shareOf((i) => !mask[i]) - 0.3)).toBeLessThan(0.025);
    const neighbours = [1, 11, 99, 990].map((step) => mask.map((_, i) => mask[(i + step) % COUNT]));
    for (const other of [...neighbours, ...all.slice(0, n)])
      expect(Math.abs(shareOf((i) => !mask[i] && !other[i]) - 0.09)).toBeLessThan(0.018);
  }
});

test("the masks are the same on every back end, on a chip and with recomputation", async () => {
  const expected = await masks({ rate: 0.5 });
  const machines = [
    ...availableBackends().map((backend) => ({ backend, recompute: true })),
    { target: "ipu2", tiles: 4 },
  ];
  for (const machine of machines) expect(await masks({ rate: 0.5 }, machine)).toEqual(expected);
});

test("whole channels are dropped together", async () => {
  const [mask] = await masks({ rate: 0.5, axes: [0, 1] });
  expect(mask).toEqual(mask.map((_, i) => mask[i - (i % 99)]));
  expect(new Set(mask).size).toBe(2);
});

test("outside a trainer nothing is dropped, or costed", async () => {
  using model = await compileNetwork(twoDropouts({ rate: 0.9 }));
  expect(new Set((await model.run({ x })).y.data)).toEqual(new Set([1]));
  for (const pass of ["forward", "training"] as const) {
    const [some, none] = [0.5, 0].map((rate) =>
      profileNetwork(twoDropouts({ rate }), { target: "ipu2", tiles: 4, pass }),
    );
    expect(some.cycles).toBe(none.cycles);
  }
});

test.each([
  [{ rate: 1 }, "dropout1: rate is 1"],
  [{}, "rate is undefined"],
  [{ rate: 0.5, axes: [4] }, "axis 4 does not exist"],
])("%j is refused", (options, message) => expect(() => twoDropouts(options)).toThrow(message));

test("a profile can be cut at a dropout", () => {
  const net = new Network();
  const w = net.parameter({ name: "w", data: x, shape: SHAPE });
  const y = net.dropout(net.mul(net.input({ name: "x", shape: SHAPE }), w), { rate: 0.5 });
  net.output("y", net.mul(y, y));
  const stagesOf = (options) => profileNetwork(net, { target: "ipu2", tiles: 4, ...options }).system.stages;
  expect(stagesOf({ stages: ["dropout1"] })[1].firstLayer).toBe("dropout1");
  expect(stagesOf({ pass: "training", recompute: ["dropout1"] })[0].checkpoints).toEqual(["dropout1"]);
});

test("a trainer refuses a dropout inside a scan", () => {
  const net = new Network();
  const step = (_, [row]) => ({ states: [], outputs: [net.dropout(row, { rate: 0.5 })] });
  const { outputs } = net.scan({ states: [], sequences: [net.input({ name: "x", shape: SHAPE })], step });
  net.output("y", net.mul(outputs[0], net.parameter({ name: "w", data: x, shape: SHAPE })));
  return expect(compileTrainer(net, { loss: "mean" })).rejects.toThrow("dropout1: a dropout cannot be inside a scan");
});
