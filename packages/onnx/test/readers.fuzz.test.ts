import { decodeTensor, loadModel, modelNetwork } from "@tileconv/onnx";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzSettings, fuzzTimeout, mutatedBytes, resultOrClearError } from "../../../test/support/fuzz.js";
import { definitionOf } from "../../nn/src/network/network.js";
import { cases } from "./cases/index.js";
import { bytesOf, externalTensor, message, modelOfTensor, packed } from "./support/protobuf.js";
import { elementCount, Sketch } from "./support/sketch.js";

/** Models up to this size are also run; a mutation may describe a lawful one that would take minutes. */
const MOST_RUN_ELEMENTS = 50_000;

const ODD_INTEGERS = [0, 1, -1, 2, -2, 3, 5, 7, -9, 40, 2 ** 33, -(2 ** 33), 2 ** 62, -(2 ** 63)];
const ODD_FLOATS = [0, -0, 1, -1, 0.3, 2.5, 1e-30, 1e30, Number.NaN, Number.POSITIVE_INFINITY];
const OPS = Object.keys(cases);

const pieces = fc.oneof(fc.uint8Array({ maxLength: 3 }), fc.constantFrom(...ODD_INTEGERS.map((x) => packed([x]))));

const TENSORS = [
  { 1: [2, 2], 2: 1, 8: "w", 9: bytesOf(Float32Array.of(1, 2, 3, 4)) },
  { 1: 3, 2: 1, 8: "w", 4: bytesOf(Float32Array.of(1, 2, 3)) },
  { 1: 3, 2: 7, 8: "w", 7: packed([1, -1, 2 ** 62]) },
  { 1: 2, 2: 10, 8: "w", 5: packed([0x3c00, 0x7e00]) },
  externalTensor(2, { location: "w.bin", offset: 4, length: 8 }),
];
const SPARSE = { 1: TENSORS[1], 2: { 1: [3, 2], 2: 7, 7: [0, 1, 1, 0, 1, 1] }, 3: [2, 2] };

function drawn(op, seed) {
  const g = new Sketch(seed);
  return { g, outputs: [cases[op](g)].flat() };
}

/** The model is refused in one clear line, or it runs within its buffers to outputs of the shapes that it declares. */
async function expectAnswerOrRefusal(bytes) {
  const options = { externalData: { "w.bin": new Uint8Array(16) } };
  const network = resultOrClearError(() => modelNetwork(bytes, options));
  if (!network || definitionOf(network).nodes.some(({ shape }) => elementCount(shape) > MOST_RUN_ELEMENTS)) return;
  const model = await loadModel(bytes, { ...options, threads: 1, guardWords: true }).catch((error) => {
    // What the reader accepts must compile, unless it is over a limit.
    if (!/limit/.test(error.message)) throw error;
  });
  if (!model) return;
  const feeds = model.inputs.map(({ name, shape }) => [name, new Float32Array(elementCount(shape)).fill(0.5)]);
  const outputs = await model.run(Object.fromEntries(feeds)).finally(() => model.dispose());
  for (const { name, shape } of model.outputs) expect(outputs[name].data.length).toBe(elementCount(shape));
}

/** Ways to spoil a sketch that leave it a well-formed file. */
const MUTATIONS = {
  operator: (g, node) => Object.assign(node, { op: g.pick(...OPS), attributes: {} }),
  opset: (g) => Object.assign(g, { opset: g.int(6, 28) }),
  operand: (g, node) => node.inputs.splice(g.int(0, node.inputs.length), g.int(0, 1), g.pick("", ...namesIn(g))),
  lostOperand: (g, node) => node.inputs.splice(g.int(0, node.inputs.length), 1),
  extraOutput: (_, node) => node.outputs.push(`${node.outputs[0]}+${node.outputs.length}`),
  attribute(g, node) {
    const name = g.pick("axis", ...Object.keys(node.attributes), ...Object.keys(node.attributes));
    const old = node.attributes[name];
    const odd = g.pick(...ODD_INTEGERS);
    const alike = Array.isArray(old) ? old.toSpliced(g.int(0, old.length), g.pick(1, 1, 0), odd) : odd;
    node.attributes[name] = g.pick(alike, alike, alike, { float: g.pick(...ODD_FLOATS) }, [], "", undefined);
  },
  element(g) {
    const data = g.pick(...Object.values(g.initializers))?.data ?? [];
    data[g.int(0, data.length - 1)] =
      data instanceof BigInt64Array ? BigInt(g.pick(...ODD_INTEGERS)) : g.pick(...ODD_FLOATS);
  },
  inputShape(g) {
    const feed = g.pick(...Object.values(g.feeds));
    if (feed) feed.shape = feed.shape.toSpliced(g.int(0, feed.shape.length), g.int(0, 1), ...g.ints(g.int(0, 1), 0, 3));
  },
  constantShape(g) {
    const name = g.pick("spare", ...Object.keys(g.initializers));
    const shape = g.ints(g.int(0, 4), 0, 3);
    const integers = { shape, data: BigInt64Array.from(g.ints(elementCount(shape), -2, 4), BigInt) };
    g.initializers[name] = g.pick(g.values(shape), integers);
  },
};

function namesIn(g) {
  return [...Object.keys({ ...g.feeds, ...g.initializers }), ...g.nodes.flatMap((node) => node.outputs)];
}

test("damaged tensors", { timeout: fuzzTimeout }, () => {
  const damaged = fc.constantFrom(...TENSORS).chain((fields) => mutatedBytes(message(fields), pieces));
  const holds = (bytes) => {
    const tensor = resultOrClearError(() => decodeTensor(bytes));
    if (tensor) expect(tensor.data.length).toBe(elementCount(tensor.shape));
  };
  fc.assert(fc.property(damaged, holds), fuzzSettings(1000));
});

test("damaged models", { timeout: fuzzTimeout }, async () => {
  const ofOperator = fc.tuple(fc.constantFrom(...OPS), fc.nat()).map(([op, seed]) => {
    const { g, outputs } = drawn(op, seed);
    return g.bytes(outputs);
  });
  const ofTensor = fc.constantFrom(...TENSORS.map((fields) => modelOfTensor(fields)), modelOfTensor(SPARSE, 15));
  const overwritten = (bytes) =>
    fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)).map(([at, byte]) => Uint8Array.from(bytes).with(at, byte));
  const damaged = fc
    .oneof(ofOperator, ofTensor)
    .chain((bytes) => fc.oneof(mutatedBytes(bytes, pieces), overwritten(bytes)));
  await fc.assert(fc.asyncProperty(fc.noShrink(fc.noBias(damaged)), expectAnswerOrRefusal), fuzzSettings(600));
});

test("spoilt graphs", { timeout: fuzzTimeout }, async () => {
  const holds = async (seed) => {
    const { g, outputs } = drawn(OPS[seed % OPS.length], Math.floor(seed / OPS.length));
    for (let count = g.int(1, 3); count > 0; count--) g.pick(...Object.values(MUTATIONS))(g, g.pick(...g.nodes));
    await expectAnswerOrRefusal(g.bytes(outputs)).catch((cause) => {
      throw new Error(`${cause.message}\n${g}`, { cause });
    });
  };
  await fc.assert(fc.asyncProperty(fc.noShrink(fc.noBias(fc.nat())), holds), fuzzSettings(600));
});
