import { floats } from "../../../../apps/bench/src/onnx-writer.js";
import { elementCount, range } from "./sketch.js";

/** Every value here is `{ name, shape }`, with the shape `[batch, channels, height, width]`. */
const like = (x, name) => ({ name, shape: x.shape });
const perChannel = (g, x, low?, high?) => g.weights([x.shape[1], 1, 1], low, high);

function scaledWeights(g, shape, terms) {
  const bound = Math.sqrt(3 / terms);
  return g.weights(shape, -bound, bound);
}

function conv(g, x, { outputs = g.pick(g.width(), 16, 32, 48), keepsField = g.chance(0.6) } = {}) {
  const [batch, channels, ...field] = x.shape;
  const groups = g.pick(
    1,
    1,
    1,
    ...[2, 4, channels].filter((count) => channels % count === 0 && outputs % count === 0),
  );
  const kernel = g.pick([1, 1], [1, 1], [3, 3], [3, 3], [3, 3], [5, 5], [1, 3], keepsField ? [3, 1] : [2, 2]);
  const dilations = g.chance(0.15) ? [2, 2] : [1, 1];
  const span = kernel.map((size, i) => (size - 1) * dilations[i] + 1);
  const strides = keepsField ? [1, 1] : g.pick([1, 1], [2, 2], [2, 1]);
  const lower = span.map((size) => (keepsField ? (size - 1) / 2 : g.int(0, size >> 1)));
  const upper = keepsField ? lower : span.map((size, i) => Math.max(g.int(0, 1), size - field[i] - lower[i]));
  const shape = [outputs, channels / groups, ...kernel];
  const operands = [
    x.name,
    scaledWeights(g, shape, elementCount(shape.slice(1))),
    g.maybe(g.weights([outputs], -0.5, 0.5)),
  ];
  const name = g.node("Conv", operands, { group: groups, dilations, strides, pads: [...lower, ...upper] });
  const result = field.map((size, i) => Math.floor((size + lower[i] + upper[i] - span[i]) / strides[i]) + 1);
  return { name, shape: [batch, outputs, ...result] };
}

function activation(g, x) {
  const clip = (name, low, high) => g.node("Clip", [name, g.scalar(low), g.scalar(high)]);
  const build = g.pick(
    () => g.node("Relu", [x.name]),
    () => g.node(g.pick("Sigmoid", "Tanh", "HardSwish", "LeakyRelu", "Elu", "Neg", "Abs", "Identity", "Erf"), [x.name]),
    () => g.node("PRelu", [x.name, perChannel(g, x)]),
    () => clip(x.name, 0, 1.5),
    () => g.node("Mul", [x.name, g.node("Sigmoid", [x.name])]),
    () => g.node("Div", [g.node("Mul", [x.name, clip(g.node("Add", [x.name, g.scalar(3)]), 0, 6)]), g.scalar(6)]),
  );
  return like(x, build());
}

function affine(g, x) {
  const each = (low, high) => g.weights([x.shape[1]], low, high);
  if (g.chance(0.4))
    return like(x, g.node("BatchNormalization", [x.name, each(-1.5, 1.5), each(-1, 1), each(-1, 1), each(0.5, 2)]));
  const [op, factor] = [
    g.pick("Add", "Sub", "Mul", "Div"),
    g.weights(g.pick([], [x.shape[1], 1, 1], g.narrower(x.shape)), 0.6, 1.6),
  ];
  return like(x, g.node(op, op === "Div" ? [x.name, factor] : g.shuffled([x.name, factor])));
}

function pool(g, x) {
  const [batch, channels, ...field] = x.shape;
  const [size, stride] = [g.pick(2, 3, 3, 5), g.int(1, 2)];
  const pad = Math.min(...field) < size || g.chance() ? size >> 1 : 0;
  const attributes = { kernel_shape: [size, size], strides: [stride, stride], pads: [pad, pad, pad, pad] };
  const name = g.chance()
    ? g.node("MaxPool", [x.name], attributes)
    : g.node("AveragePool", [x.name], { ...attributes, count_include_pad: g.flag() });
  return {
    name,
    shape: [batch, channels, ...field.map((length) => Math.floor((length + 2 * pad - size) / stride) + 1)],
  };
}

function pad(g, x) {
  const mode = g.pick("constant", "constant", "constant", "edge", "reflect");
  const amounts = () => x.shape.map((size, axis) => (axis >= g.pick(2, 2, 2, 1) ? g.int(0, Math.min(2, size - 1)) : 0));
  const [lower, upper] = [amounts(), amounts()];
  const name = g.node("Pad", [x.name, g.list([...lower, ...upper]), g.chance(0.25) && g.scalar(0.75)], { mode });
  return { name, shape: x.shape.map((size, axis) => lower[axis] + size + upper[axis]) };
}

function slice(g, x) {
  const axis = g.pick(0, 1, 1, 2, 3);
  const [size, step] = [x.shape[axis], g.pick(1, 1, 1, 2, -1)];
  const [first, last] = [g.int(0, (size - 1) >> 1), g.int(size >> 1, size - 1)];
  const bounds = step > 0 ? [first, last + 1] : [last, first - 1 - size];
  const name = g.node("Slice", [x.name, ...[...bounds, axis, step].map((value) => g.list([value]))]);
  return { name, shape: x.shape.with(axis, Math.ceil((last + 1 - first) / Math.abs(step))) };
}

const reshape = (g, name, shape) => ({ name: g.node("Reshape", [name, g.list(shape)]), shape });
const transpose = (g, x, perm) => ({
  name: g.node("Transpose", [x.name], { perm }),
  shape: perm.map((axis) => x.shape[axis]),
});

function rearrange(g, x) {
  const [batch, channels, height, width] = x.shape;
  const choices = [
    () => transpose(g, x, g.pick([0, 1, 3, 2], [0, 2, 3, 1], [0, 3, 1, 2], g.shuffled(range(4)))),
    () =>
      reshape(
        g,
        x.name,
        g.pick(
          [batch, channels, width, height],
          [1, batch * channels, height, width],
          [batch, height, channels, width],
        ),
      ),
    () => ({
      name: g.node("Gather", [x.name, g.list(g.ints(7, 0, channels - 1))], { axis: 1 }),
      shape: x.shape.with(1, 7),
    }),
    () => ({ name: g.node("Tile", [x.name, g.list([1, 2, 1, 1])]), shape: x.shape.with(1, 2 * channels) }),
    channels % 2 === 0 &&
      (() =>
        reshape(
          g,
          transpose(g, reshape(g, x.name, [batch, 2, channels / 2, height, width]), [0, 2, 1, 3, 4]).name,
          x.shape,
        )),
    channels % 4 === 0 &&
      (() => ({
        name: g.node("DepthToSpace", [x.name], { blocksize: 2, mode: g.pick("DCR", "CRD") }),
        shape: [batch, channels / 4, 2 * height, 2 * width],
      })),
    height % 2 === 0 &&
      width % 2 === 0 &&
      (() => ({
        name: g.node("SpaceToDepth", [x.name], { blocksize: 2 }),
        shape: [batch, 4 * channels, height / 2, width / 2],
      })),
  ];
  return g.pick(...choices.filter(Boolean))();
}

function enlarge(g, x) {
  const [batch, channels, height, width] = x.shape;
  if (g.chance()) {
    const name = g.node("Resize", [x.name, "", g.constant(floats([1, 1, 2, 2]))], {
      mode: g.pick("nearest", "linear"),
    });
    return { name, shape: [batch, channels, 2 * height, 2 * width] };
  }
  const [outputs, size] = [g.width(), g.int(2, 4)];
  const operands = [
    x.name,
    scaledWeights(g, [channels, outputs, size, size], channels * size),
    g.maybe(g.weights([outputs])),
  ];
  const [cut, extra] = [size > 2 ? 1 : 0, size % 2];
  const name = g.node("ConvTranspose", operands, {
    strides: [2, 2],
    pads: [cut, cut, cut, cut],
    output_padding: [extra, extra],
  });
  return { name, shape: [batch, outputs, 2 * height, 2 * width] };
}

const agrees = (a, b, butAxis = -1) => a.shape.every((size, axis) => axis === butAxis || size === b.shape[axis]);

/** A convolution with what usually follows it. */
function block(g, x, options?) {
  return range(g.int(0, 3)).reduce((y) => g.pick(affine, activation)(g, y), conv(g, x, options));
}

function residual(g, x, earlier) {
  const branch = g.chance(0.7) ? block(g, x, { outputs: x.shape[1], keepsField: true }) : x;
  const other = g.pick(...earlier.filter((value) => agrees(value, x)));
  return like(x, g.node(g.pick("Add", "Add", "Sum", "Sub", "Max", "Mul"), g.shuffled([branch.name, other.name])));
}

function concat(g, x, earlier) {
  const axis = g.pick(1, 1, 1, 1, 0, 2, 3);
  const branch = () => block(g, x, { outputs: axis === 1 ? g.width() : x.shape[1], keepsField: true });
  const parts = range(g.int(2, 3)).map(() =>
    g.chance() ? branch() : g.pick(...earlier.filter((value) => agrees(value, x, axis))),
  );
  earlier.push(...parts);
  const name = g.node(
    "Concat",
    parts.map((part) => part.name),
    { axis },
  );
  return {
    name,
    shape: x.shape.with(
      axis,
      parts.reduce((sum, part) => sum + part.shape[axis], 0),
    ),
  };
}

function squeezeAndExcite(g, x) {
  const means = {
    name: g.node(g.pick("GlobalAveragePool", "GlobalMaxPool"), [x.name]),
    shape: [...x.shape.slice(0, 2), 1, 1],
  };
  const gate = g.node("HardSigmoid", [conv(g, means, { outputs: x.shape[1], keepsField: true }).name]);
  return like(x, g.node("Mul", g.shuffled([x.name, gate])));
}

function normalise(g, x) {
  const [, channels, , width] = x.shape;
  const epsilon = { float: 0.5 };
  const build = g.pick(
    () => g.node(g.pick("Softmax", "LogSoftmax"), [x.name], { axis: g.int(1, 3) }),
    () => g.node("InstanceNormalization", [x.name, g.weights([channels]), g.weights([channels])], { epsilon }),
    () => g.node("LayerNormalization", [x.name, g.weights([width])], { epsilon }),
    () => g.node("LRN", [x.name], { size: 3, alpha: { float: 0.5 } }),
    () =>
      g.node("Sub", [
        x.name,
        g.node(g.pick("ReduceMean", "ReduceMax"), [x.name], { axes: g.pick([1], [2], [3], [0, 2]) }),
      ]),
  );
  return like(x, build());
}

function product(g, x) {
  const [width, outputs] = [x.shape[3], g.width()];
  if (g.chance(0.7))
    return {
      name: g.node("MatMul", [x.name, scaledWeights(g, [width, outputs], width)]),
      shape: x.shape.with(3, outputs),
    };
  const scores = g.node("MatMul", [x.name, transpose(g, x, [0, 1, 3, 2]).name]);
  return { name: g.node("Tanh", [g.node("Div", [scores, g.scalar(width)])]), shape: x.shape.with(3, x.shape[2]) };
}

const plainBlock = (g, x) => block(g, x);

/** Steps after which a row depends, as a rule, only on the rows near it. */
const LOCAL_STEPS = [
  ...[plainBlock, plainBlock, plainBlock, residual, residual, concat, concat, activation, affine],
  ...[pool, slice, rearrange, enlarge, pad],
  (g, x) => g.pick(block, block, pool)(g, pad(g, x)),
  (g, x) => block(g, affine(g, x)),
  (g, x) => block(g, x, { outputs: x.shape[1] * g.pick(1, 1, 2) }),
];

const STEPS = [...LOCAL_STEPS, rearrange, squeezeAndExcite, normalise, product];

/** Draws a network of branches, joins, views and chains that can be fused. Returns the names of its outputs. */
function network(g, shape, steps) {
  const values = range(g.pick(1, 1, 2)).map(() => ({ name: g.input(shape, -1, 1), shape }));
  const mostElements = Math.max(60_000, 2 * elementCount(shape));
  for (let left = g.int(2, 9); left > 0; left--) {
    const small = values.filter((value) => elementCount(value.shape) <= mostElements && value.shape[1] <= 128);
    const x = g.chance(0.75) ? small.at(-1) : g.pick(...small);
    values.push(g.pick(...steps)(g, x, values));
  }
  const read = new Set(g.nodes.flatMap((node) => node.inputs));
  const outputs = values.filter(({ name }) => !(name in g.feeds) && (!read.has(name) || g.chance(0.1)));
  return [...new Set(outputs.map(({ name }) => name))];
}

export const smallNetwork = (g) =>
  network(g, [g.pick(1, 1, 2), g.pick(1, 3, g.width(), 16, 32), g.int(1, 14), g.int(1, 20)], STEPS);

/** Large enough for Winograd, serial splits and work on every thread. */
export const largeNetwork = (g) =>
  network(g, [g.pick(1, 1, 2), g.pick(3, 24, 32, 40, 64), g.int(20, 60), g.int(20, 60)], STEPS);

/** Mostly one that can be run in bands of rows. */
export const tallNetwork = (g) => network(g, [1, g.pick(3, 8, 12), g.int(60, 160), g.int(2, 8)], LOCAL_STEPS);
