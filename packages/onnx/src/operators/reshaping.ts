import type { Value } from "../builder.js";
import { broadcastShape, checkShape, elementCount, indices, resolveAxes, resolveAxis, type Shape } from "../shape.js";
import { bracket } from "../text.js";
import { Unsupported } from "../unsupported.js";
import { type Call, type Operator, ofLength, single } from "./call.js";

function reshaping(
  arity: Operator["arity"],
  attributes: string[],
  shapeOf: (call: Call, shape: Shape) => Shape,
): Operator {
  return { arity, attributes, build: (call) => call.net.reshape(call.input(), shapeOf(call, call.input().shape)) };
}

function reshaped(call: Call, shape: Shape): Shape {
  const wanted = call.requiredList("shape", 1);
  const copiesZeros = !call.flag("allowzero");
  const sizes = wanted.map((size, axis) => (size === 0 && copiesZeros ? shape[axis] : size));
  const free = sizes.indexOf(-1);
  const result = free < 0 ? sizes : sizes.with(free, elementCount(shape) / elementCount(sizes.with(free, 1)));
  if (result.every((size) => Number.isInteger(size) && size >= 0)) return result;
  throw new RangeError(`cannot reshape ${bracket(shape)} to ${bracket(wanted)}`);
}

function flattened(call: Call, shape: Shape): Shape {
  const given = call.int("axis", 1);
  const axis = given === shape.length ? given : resolveAxis(given, shape.length);
  return [elementCount(shape.slice(0, axis)), elementCount(shape.slice(axis))];
}

function squeezed(call: Call, shape: Shape): Shape {
  const given = call.list("axes", 1);
  if (!given?.length) return shape.filter((size) => size !== 1);
  const axes = given.map((axis) => resolveAxis(axis, shape.length));
  const wide = axes.find((axis) => shape[axis] !== 1);
  if (wide !== undefined) throw new RangeError(`axis ${wide} of ${bracket(shape)} must have size 1 to be squeezed`);
  return shape.filter((_, axis) => !axes.includes(axis));
}

function unsqueezed(call: Call, shape: Shape): Shape {
  const given = call.requiredList("axes", 1);
  const axes = resolveAxes(given, checkShape([...shape, ...given.map(() => 1)]).length);
  return axes.sort((a, b) => a - b).reduce((result: Shape, axis) => result.toSpliced(axis, 0, 1), shape);
}

function transposed(call: Call): Value {
  const x = call.input();
  const rank = x.shape.length;
  const order = ofLength("perm", call.ints("perm") ?? indices(rank).reverse(), rank);
  return call.net.transpose(x, resolveAxes(order, rank));
}

function tiled(call: Call): Value {
  const x = call.input();
  const repeats = checkShape(ofLength("repeats", call.requiredList("repeats", 1), x.shape.length));
  checkShape(x.shape.map((size, axis) => size * repeats[axis]));
  return call.net.tile(x, repeats);
}

function spaceToDepth(call: Call): Value {
  const block = call.int("blocksize");
  const blocks = call.net.spaceToDepth(call.input(), { block });
  if (call.choice("mode", ["DCR", "CRD"]) === "DCR") return blocks;
  const [batch, depth, ...field] = blocks.shape;
  const split = call.net.reshape(blocks, [batch, block * block, depth / (block * block), ...field]);
  return call.net.reshape(call.net.transpose(split, [0, 2, 1, 3, 4]), blocks.shape);
}

function dropout(call: Call): Value[] {
  const [{ builder }, x] = [call, call.input()];
  const isTraining = call.optional(2) && Number(single(call, 2, "training_mode")) !== 0;
  const rate = isTraining ? Number(call.optional(1) ? single(call, 1, "ratio") : 0.5) : 0;
  if (rate !== 0) {
    if (!builder.learns)
      throw new Unsupported("it drops elements at random, which only training does: export the model for inference");
    const [{ net }, y] = [call, call.net.dropout(x, { rate })];
    if (!call.wantsMore) return [y];
    return [y, net.cast(net.dropout(net.apply("where", x, 1, 1), { rate, like: y }), "bool")];
  }
  if (!call.wantsMore) return [x];
  const kept = builder.scalar(call.opset < 10 ? x.type : "bool", 1);
  return [x, builder.settle(call.net.broadcast(kept, x.shape))];
}

export const reshapings: Record<string, Operator> = {
  Reshape: reshaping([1, 2], ["allowzero", "shape"], reshaped),
  Flatten: reshaping([1, 1], ["axis"], flattened),
  Squeeze: reshaping([1, 2], ["axes"], squeezed),
  Unsqueeze: reshaping([1, 2], ["axes"], unsqueezed),
  Transpose: { arity: [1, 1], attributes: ["perm"], build: transposed },
  Expand: {
    arity: [2, 2],
    build(call) {
      const shape = broadcastShape([call.input().shape, checkShape(call.requiredList("shape", 1))]);
      return call.net.broadcast(call.input(), shape);
    },
  },
  Tile: { arity: [2, 2], build: tiled },
  DepthToSpace: {
    arity: [1, 1],
    attributes: ["blocksize", "mode"],
    build(call) {
      const options = { block: call.int("blocksize"), order: call.choice("mode", ["DCR", "CRD"]) };
      return call.net.depthToSpace(call.input(), options);
    },
  },
  SpaceToDepth: { arity: [1, 1], attributes: ["blocksize", "mode"], build: spaceToDepth },
  Identity: { arity: [1, 1], build: (call) => call.item(0) },
  Dropout: { arity: [1, 3], attributes: ["is_test", "ratio", "seed"], note: "Drops only in a trainer", build: dropout },
};
