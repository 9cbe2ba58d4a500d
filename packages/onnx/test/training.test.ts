import { compileNetwork, compileTrainer } from "@tileconv/nn";
import { loadModel, modelNetwork, profileModel } from "@tileconv/onnx";
import { describe, expect, test } from "vitest";
import { floats, writeModel } from "../../../apps/bench/src/onnx-writer.js";
import { dataDir, randomFloats } from "../../../test/support/data.js";
import { expectOutputsLike, published } from "./support/published.js";

const node = (op, inputs, output, attributes = {}) => ({
  op,
  name: `${output} node`,
  inputs,
  outputs: [output],
  attributes,
});
const seeded = (seed, ...shape) => floats(randomFloats(shape, seed), shape);

const bytes = writeModel({
  inputs: [{ name: "x", shape: [4, 2, 3, 3] }],
  outputs: [{ name: "y" }],
  initializers: {
    mean: seeded(1, 2, 1, 1),
    two: floats([2], []),
    w: seeded(2, 3, 2, 3, 3),
    ones: floats([1, 1, 1], [3]),
    beta: seeded(3, 3),
    m: seeded(4, 3),
    tied: seeded(5, 5, 3),
    b: seeded(6, 3),
  },
  nodes: [
    node("Sub", ["x", "mean"], "centred"),
    node("Mul", ["centred", "two"], "scaled"),
    node("Conv", ["scaled", "w"], "c"),
    node("Identity", ["ones"], "v"),
    node("BatchNormalization", ["c", "ones", "beta", "m", "v"], "n"),
    node("Flatten", ["n"], "f"),
    node("Transpose", ["tied"], "turned"),
    node("MatMul", ["f", "turned"], "wide"),
    node("MatMul", ["wide", "tied"], "narrow"),
    node("Add", ["narrow", "b"], "logits"),
    node("Softmax", ["logits"], "y"),
  ],
});

test("a file's weights become parameters under their own names, and its fixed numbers do not", async () => {
  const [network, inputs] = [modelNetwork(bytes, { trainable: true }), { x: randomFloats([4, 2, 3, 3], 7) }];
  using plain = await loadModel(bytes);
  using untrained = await compileNetwork(network);
  expectOutputsLike(await untrained.run(inputs), await plain.run(inputs), "before training");

  using trainer = await compileTrainer(network, {
    loss: "crossEntropy",
    freeze: ["c node"],
    optimiser: { kind: "adam" },
    learningRate: 0.05,
  });
  const changes = Object.fromEntries(trainer.parameters.map(({ name, change }) => [name, change]));
  expect(changes).toStrictEqual({
    w: undefined,
    ones: "gradient",
    beta: "gradient",
    m: "statistic",
    v: "statistic",
    tied: "gradient",
    b: "gradient",
  });
  for (let step = 0; step < 150; step++) await trainer.step({ inputs, targets: [0, 1, 2, 1] });
  using trained = await compileNetwork(network, { weights: await trainer.weights() });
  const { data } = (await trained.run(inputs)).y;
  expect([data[0], data[4], data[8], data[10]].map(Math.round)).toEqual([1, 1, 1, 1]);
  expect(profileModel(bytes, { target: "ipu2", tiles: 4, pass: "training" }).system.stages[0].gradientBytes).toBe(
    4 * (54 + 3 + 3 + 15 + 3),
  );
});

async function changesOf(initializers, nodes, shape = [4, 3]) {
  const network = modelNetwork(
    writeModel({ inputs: [{ name: "x", shape }], outputs: [{ name: "y" }], initializers, nodes, opset: 17 }),
    { trainable: true },
  );
  using trainer = await compileTrainer(network, { loss: "mean" });
  await trainer.step({ inputs: { x: randomFloats(shape, 1) } });
  return Object.fromEntries(trainer.parameters.map(({ name, change }) => [name, change]));
}

const [ones, zeros] = [1, 0].map((value) => floats([value, value, value], [3]));

test("equal tensors that an exporter merged are parted again", async () => {
  const nodes = [
    node("BatchNormalization", ["x", "a.weight", "zeros", "zeros", "a.weight"], "n", { training_mode: 1 }),
    node("LayerNormalization", ["n", "a.weight", "b.bias"], "y"),
  ];
  expect(await changesOf({ "a.weight": ones, zeros, "b.bias": seeded(1, 3) }, nodes)).toEqual({
    "a.weight": "gradient",
    zeros: "gradient",
    "n node/input3": "statistic",
    "n node/input4": "statistic",
    "b.weight": "gradient",
    "b.bias": "gradient",
  });
});

test("statistics are known through a reshape", async () => {
  const nodes = [node("Flatten", ["m"], "mean"), node("BatchNormalization", ["x", "ones", "zeros", "mean", "v"], "y")];
  const changes = await changesOf({ ones, zeros, m: seeded(1, 1, 3), v: floats([1, 2, 3], [1, 3]) }, nodes);
  expect([changes.m, changes.v]).toEqual(["statistic", "statistic"]);
});

test("masks and a normalisation's fixed scale are not trained, but a bias of one element is", async () => {
  const initializers = {
    keep: floats([1, 0, 1], [3]),
    hide: floats([0, -1e4, 0], [3]),
    w: seeded(1, 3, 1),
    b: floats([0.5], [1]),
  };
  const nodes = [
    node("Constant", [], "one", { value: ones }),
    node("LayerNormalization", ["x", "one"], "n"),
    node("Mul", ["n", "keep"], "kept"),
    node("Add", ["kept", "hide"], "hidden"),
    node("MatMul", ["hidden", "w"], "product"),
    node("Add", ["product", "b"], "y"),
  ];
  expect(await changesOf(initializers, nodes)).toEqual({ w: "gradient", b: "gradient" });
});

test("a file that keeps its weights in nodes keeps its biases there too", async () => {
  const nodes = [
    node("Constant", [], "w", { value: seeded(1, 3, 3) }),
    node("Constant", [], "b", { value: seeded(2, 3) }),
    node("MatMul", ["x", "w"], "product"),
    node("Add", ["product", "b"], "y"),
  ];
  expect(await changesOf({}, nodes)).toEqual({ w: "gradient", b: "gradient" });
});

describe.skipIf(!dataDir)("an exported network's gradient predicts how its loss falls", () => {
  test.each(["mobilevit_xxs", "convnext_femto"])("%s", async (name) => {
    const { bytes, feeds } = published(`exports/${name}`);
    using trainer = await compileTrainer(modelNetwork(bytes, { trainable: true }), {
      loss: "crossEntropy",
      optimiser: { kind: "sgd", momentum: 0 },
    });
    const batch = { inputs: feeds, targets: new Int32Array(trainer.targets[0].shape[0]) };
    const before = await trainer.step({ ...batch, learningRate: 0 });
    const squares = Object.values(await trainer.gradients()).reduce(
      (all, { data }) => all + data.reduce((sum, g) => sum + g * g, 0),
      0,
    );
    await trainer.step({ ...batch, learningRate: 0.01 / squares });
    expect((before.loss - (await trainer.step(batch)).loss) / 0.01).toBeCloseTo(1, 1);
  });
});

test.each([
  [1, [0, 4]],
  [0, [1]],
])("a Dropout whose training_mode is %i scales gradients by %j", async (mode, factors) => {
  const file = writeModel({
    inputs: [{ name: "x", shape: [1, 1] }],
    outputs: [{ name: "y" }],
    initializers: { w: seeded(1, 1, 64), ratio: floats([0.75], []), flag: floats([mode], []) },
    nodes: [
      node("Cast", ["flag"], "mode", { to: 9 }),
      node("MatMul", ["x", "w"], "sums"),
      { ...node("Dropout", ["sums", "ratio", "mode"], "y"), outputs: ["y", "mask"] },
    ],
  });
  using trainer = await compileTrainer(modelNetwork(file, { trainable: true }), { loss: "mean" });
  await trainer.step({ inputs: { x: [64] } });
  expect(new Set((await trainer.gradients()).w.data)).toEqual(new Set(factors));
});

test("a Dropout's mask marks what it kept, even of zeros", async () => {
  const file = writeModel({
    inputs: [{ name: "x", shape: [1, 1] }],
    outputs: [{ name: "y" }],
    initializers: { w: seeded(1, 1, 64), b: floats(Array(64).fill(0), [64]), c: seeded(2, 64), flag: floats([1], []) },
    nodes: [
      node("Cast", ["flag"], "mode", { to: 9 }),
      node("Gemm", ["x", "w", "b"], "zeros"),
      { ...node("Dropout", ["zeros", "", "mode"], "dropped"), outputs: ["dropped", "mask"] },
      node("Cast", ["mask"], "kept", { to: 1 }),
      node("Mul", ["kept", "c"], "marked"),
      node("Add", ["dropped", "marked"], "y"),
    ],
  });
  using trainer = await compileTrainer(modelNetwork(file, { trainable: true }), { loss: "mean", freeze: ["w"] });
  await trainer.step({ inputs: { x: [0] } });
  const { b, c } = await trainer.gradients();
  expect(new Set(c.data)).toEqual(new Set([0, 1 / 64]));
  expect(b.data).toEqual(c.data.map((g) => 2 * g));
});
