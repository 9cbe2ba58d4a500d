import {
  broadcastShape,
  checkShape,
  elementCount,
  indices,
  rowMajorStrides,
  type Shape,
  sameShape,
  toRank,
} from "../shape.js";
import { bracket } from "../text.js";
import { type Builder, computed, isConstant, type Value } from "./builder.js";
import { allocate, type Constant } from "./constant.js";

/** Copies a strided view of a constant. */
function copyView(builder: Builder, x: Constant, shape: Shape, strides: readonly number[], start = 0): Constant {
  const result = allocate(x.type, shape, builder.allowance);
  const [from, to] = [x.data, result.data];
  if (to.length === 0) return result;
  if (from.length === 1) {
    to.fill(from[0]);
    return result;
  }
  let at = 0;
  const copy = (axis: number, offset: number): void => {
    const [size, stride] = [shape[axis], strides[axis]];
    if (axis === shape.length - 1) for (let i = 0; i < size; i++) to[at++] = from[offset + i * stride];
    else for (let i = 0; i < size; i++) copy(axis + 1, offset + i * stride);
  };
  copy(0, start);
  return result;
}

export function reshape<Kind extends Value>(builder: Builder, x: Kind, shape: Shape): Kind {
  if (elementCount(checkShape(shape)) !== elementCount(x.shape)) {
    throw new RangeError(`cannot reshape ${bracket(x.shape)} to ${bracket(shape)}`);
  }
  return (isConstant(x) ? { ...x, shape } : builder.layer(x, (net, input) => net.reshape(input, shape))) as Kind;
}

/** `order` names every axis once. */
export function transpose<Kind extends Value>(builder: Builder, x: Kind, order: readonly number[]): Kind {
  if (!isConstant(x)) return builder.layer(x, (net, input) => net.transpose(input, order)) as Kind;
  const reorder = (values: readonly number[]) => order.map((axis) => values[axis]);
  return copyView(builder, x, reorder(x.shape), reorder(rowMajorStrides(x.shape))) as Kind;
}

/** `count` elements of an axis, all of which exist. */
export function slice(
  builder: Builder,
  x: Value,
  run: { axis: number; start: number; count: number; step?: number },
): Value {
  const { axis, count } = run;
  const [start, step] = [count > 0 ? run.start : 0, count > 1 ? (run.step ?? 1) : 1];
  if (count === x.shape[axis] && step === 1) return x;
  if (!isConstant(x)) {
    return builder.layer(x, (net, input) => net.slice(input, { axis, start, end: start + count * step, step }));
  }
  const strides = rowMajorStrides(x.shape);
  return copyView(
    builder,
    x,
    x.shape.with(axis, count),
    strides.with(axis, strides[axis] * step),
    start * strides[axis],
  );
}

export function broadcast<Kind extends Value>(builder: Builder, x: Kind, shape: Shape): Kind {
  if (!sameShape(broadcastShape([x.shape, shape]), shape)) {
    throw new RangeError(`cannot broadcast ${bracket(x.shape)} to ${bracket(shape)}`);
  }
  if (elementCount(x.shape) === elementCount(shape)) return reshape(builder, x, shape);
  if (!isConstant(x)) return builder.layer(x, (net, input) => net.broadcast(input, shape)) as Kind;
  const aligned = toRank(x.shape, shape.length);
  const strides = rowMajorStrides(aligned).map((stride, axis) => (aligned[axis] === 1 ? 0 : stride));
  return copyView(builder, x, shape, strides) as Kind;
}

/** The parts are of one kind of number. */
export function concat(builder: Builder, parts: readonly Value[], axis: number): Value {
  const [{ type, shape: first }] = parts;
  const odd = parts.find(
    ({ shape }) => shape.length !== first.length || !sameShape(shape.with(axis, first[axis]), first),
  );
  if (odd)
    throw new RangeError(`the shapes ${bracket(first)} and ${bracket(odd.shape)} may differ only on axis ${axis}`);
  if (!parts.every(isConstant)) {
    const operands = parts.map((part) => builder.operand(part));
    return computed(type, builder.net.concat(operands, axis));
  }
  const size = parts.reduce((sum, { shape }) => sum + shape[axis], 0);
  const result = allocate(type, first.with(axis, size), builder.allowance);
  const filled = parts.filter(({ data }) => data.length > 0);
  const rows = elementCount(first.slice(0, axis));
  for (let row = 0, at = 0; at < result.data.length; row++) {
    for (const { data } of filled) {
      const length = data.length / rows;
      result.data.set(data.subarray(row * length, (row + 1) * length), at);
      at += length;
    }
  }
  return result;
}

/** Replaces an axis by the elements of it that `picks` names. Negative ones count from the end. */
export function gather(builder: Builder, x: Value, axis: number, picks: { shape: Shape; indices: number[] }): Value {
  if (!isConstant(x)) return builder.layer(x, (net, input) => net.gather(input, { axis, ...picks }));
  const size = x.shape[axis];
  const outside = picks.indices.find((index) => index < -size || index >= size);
  if (outside !== undefined) throw new RangeError(`index ${outside} lies outside axis ${axis} of ${bracket(x.shape)}`);
  const result = allocate(x.type, x.shape.toSpliced(axis, 1, ...picks.shape), builder.allowance);
  const length = elementCount(x.shape.slice(axis + 1));
  for (let row = 0, at = 0; at < result.data.length; row++) {
    for (const index of picks.indices) {
      const start = (row * size + (index < 0 ? index + size : index)) * length;
      result.data.set(x.data.subarray(start, start + length), at);
      at += length;
    }
  }
  return result;
}

/** Repeats the whole of each axis. */
export function tile(builder: Builder, x: Value, repeats: readonly number[]): Value {
  if (!isConstant(x)) return builder.layer(x, (net, input) => net.tile(input, repeats));
  return indices(x.shape.length).reduce((input, axis) => {
    const [outer, inner] = [elementCount(input.shape.slice(0, axis)), elementCount(input.shape.slice(axis))];
    const copies = broadcast(builder, reshape(builder, input, [outer, 1, inner]), [outer, repeats[axis], inner]);
    return reshape(builder, copies, input.shape.with(axis, input.shape[axis] * repeats[axis]));
  }, x);
}
