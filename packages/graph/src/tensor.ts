import { type ElementType, isInteger, product, type VariableType } from "@tileconv/target";
import {
  denseStrides,
  evenStride,
  gapBox,
  mapSpans,
  reshapeBox,
  respanned,
  slicedWhole,
  sliceSpan,
  windowBoxes,
  withSpans,
  zeroBox,
} from "./boxes.js";
import { metadataOf } from "./metadata.js";
import { sharedShape } from "./recent.js";
import { around, line, merged, mirrored, POINT, shifted } from "./span.js";
import { type Advance, type Box, firstOffset, type Loop, type QuarterStorage, type Variable } from "./variable.js";

/** A tensor that is one box with one stride for each axis. An axis of one element has stride 0. */
export interface StridedView {
  readonly variable: Variable;
  readonly offset: number;
  readonly strides: readonly number[];
  readonly advances: readonly Advance[];
}

/** A type with its format, if it is quarter. A tensor is one. */
export interface ElementFormat<Type extends VariableType = VariableType> {
  readonly type: Type;
  readonly quarter?: QuarterStorage;
}

/** Whether two tensors have one type and, if it is quarter, one format, so that either can be copied to the other. */
export function sameFormat(a: ElementFormat, b: ElementFormat): boolean {
  if (a.type !== b.type || metadataOf(a.quarter) !== metadataOf(b.quarter)) return false;
  return a.quarter?.format === b.quarter?.format && a.quarter?.scale === b.quarter?.scale;
}

/** The type of a tensor that must hold floats. */
export function floatType(tensor: ElementFormat): ElementType {
  if (!isInteger(tensor.type)) return tensor.type;
  throw new TypeError(`${tensor} holds integers, but float, half or quarter is needed here`);
}

const isSize = (size: number): boolean => Number.isInteger(size) && size >= 0;

function checkWhole(what: string, value: number, least: number, most = Number.MAX_SAFE_INTEGER): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new RangeError(`${what} is ${value}, but must be a whole number ${range}`);
}

function moved<T>(items: readonly T[], from: number, to: number): T[] {
  const result = items.slice();
  const step = from < to ? 1 : -1;
  for (let i = from; i !== to; i += step) result[i] = items[i + step];
  result[to] = items[from];
  return result;
}

/** A view of variables, as a list of strided boxes. Every method returns another view; none moves data. */
export class Tensor {
  readonly shape: readonly number[];
  readonly type: VariableType;
  readonly quarter?: QuarterStorage;
  /** They cover the tensor exactly once. */
  readonly boxes: readonly Box[];

  private constructor(shape: readonly number[], format: ElementFormat, boxes: readonly Box[]) {
    this.shape = shape;
    this.type = format.type;
    this.quarter = format.quarter;
    this.boxes = shape.includes(0) ? [] : boxes;
  }

  /** The same view of other variables, each of the type and size of the one that it replaces. */
  over(variables: ReadonlyMap<Variable, Variable>): Tensor {
    const boxes = this.boxes.map((box) => ({
      ...box,
      variable: box.variable && (variables.get(box.variable) ?? box.variable),
    }));
    return new Tensor(this.shape, this, boxes);
  }

  /** A whole variable, in row-major order. */
  static of(variable: Variable, shape: readonly number[] = [variable.elements]): Tensor {
    if (product(shape) !== variable.elements) {
      throw new RangeError(`"${variable.name}" has ${variable.elements} elements, not the shape [${shape}]`);
    }
    const spans = denseStrides(shape).map((stride, axis) => line(0, shape[axis], stride));
    return new Tensor([...shape], variable, [{ variable, offset: 0, spans, advances: [] }]);
  }

  /** Zeros that take no memory. */
  static zeros(shape: readonly number[], format: ElementFormat = { type: "float" }): Tensor {
    for (const size of shape) checkWhole("a size of zeros", size, 0);
    return new Tensor([...shape], format, [zeroBox(shape)]);
  }

  /** Tensors laid end to end along `axis`. */
  static concat(tensors: readonly Tensor[], axis: number): Tensor {
    const [first] = tensors;
    if (!first) throw new RangeError("concat got no tensors, but needs at least one");
    first.#checkAxis("concat", axis);
    const boxes: Box[] = [];
    let size = 0;
    for (const part of tensors) {
      const fits = part.rank === first.rank && part.shape.every((n, a) => a === axis || n === first.shape[a]);
      if (!fits || !sameFormat(part, first)) {
        throw new RangeError(`concat along axis ${axis} got ${first} and ${part}, which may differ only on that axis`);
      }
      for (const box of part.boxes) boxes.push(respanned(box, axis, [shifted(box.spans[axis], size)]));
      size += part.shape[axis];
    }
    return new Tensor(first.shape.with(axis, size), first, boxes);
  }

  get rank(): number {
    return this.shape.length;
  }

  get elements(): number {
    return product(this.shape);
  }

  /** Whether every element is known once the graph is installed, and is the same on every trip of a loop. */
  get isConstant(): boolean {
    return this.boxes.every(
      ({ variable, advances }) => !variable || (variable.lifetime === "constant" && advances.length === 0),
    );
  }

  toString(): string {
    const name = this.boxes.find((box) => box.variable)?.variable?.name;
    return `${name === undefined ? "" : `"${name}" `}${this.type}[${this.shape}]`;
  }

  /** Positions `[begin, end)` of an axis. */
  slice(axis: number, begin: number, end: number): Tensor {
    this.#checkAxis("slice", axis);
    const size = this.shape[axis];
    if (begin === 0 && end === size) return this;
    if (!(Number.isInteger(begin) && Number.isInteger(end) && begin >= 0 && begin <= end && end <= size)) {
      throw new RangeError(`slice [${begin}, ${end}) of axis ${axis} of ${this} must lie within [0, ${size})`);
    }
    const boxes = mapSpans(this.boxes, axis, (span) => sliceSpan(span, begin, end));
    return new Tensor(this.shape.with(axis, end - begin), this, boxes);
  }

  /** A slice of each of the leading axes. */
  crop(begins: readonly number[], ends: readonly number[]): Tensor {
    return (
      this.#cropBox(begins, ends) ??
      begins.reduce<Tensor>((view, begin, axis) => view.slice(axis, begin, ends[axis]), this)
    );
  }

  /** The usual crop, of one box to one box, with no views between. Each field of each vertex is one. */
  #cropBox(begins: readonly number[], ends: readonly number[]): Tensor | undefined {
    if (this.boxes.length !== 1 || begins.length > this.shape.length) return undefined;
    const [box] = this.boxes;
    const [shape, spans] = [this.shape.slice(), box.spans.slice()];
    let isWhole = true;
    for (let axis = 0; axis < begins.length; axis++) {
      const [begin, end] = [begins[axis], ends[axis]];
      if (begin === 0 && end === shape[axis]) continue;
      const isValid =
        Number.isInteger(begin) && Number.isInteger(end) && begin >= 0 && begin < end && end <= shape[axis];
      const span = isValid ? slicedWhole(spans[axis], begin, end) : undefined;
      if (!span) return undefined;
      [shape[axis], spans[axis], isWhole] = [end - begin, span, false];
    }
    return isWhole ? this : new Tensor(sharedShape(shape), this, [withSpans(box, spans)]);
  }

  /** One position of an axis, without that axis. */
  index(axis: number, position: number): Tensor {
    const { boxes } = this.slice(axis, position, position + 1);
    const dropped = boxes.map((box) => respanned(box, axis, [], box.spans[axis].offset));
    return new Tensor(this.shape.toSpliced(axis, 1), this, dropped);
  }

  /** A new axis of one element, at `axis`. */
  unsqueeze(axis: number): Tensor {
    checkWhole("the axis of unsqueeze", axis, 0, this.rank);
    const boxes = this.boxes.map((box) => withSpans(box, box.spans.toSpliced(axis, 0, POINT)));
    return new Tensor(this.shape.toSpliced(axis, 0, 1), this, boxes);
  }

  /** The same elements in the same row-major order. */
  reshape(shape: readonly number[]): Tensor {
    if (product(shape) !== this.elements || !shape.every(isSize)) {
      throw new RangeError(`cannot reshape ${this} to [${shape}]: the shape must have ${this.elements} elements`);
    }
    if (shape.length === this.rank && shape.every((size, axis) => size === this.shape[axis])) return this;
    const boxes: Box[] = [];
    for (const box of this.boxes) for (const piece of reshapeBox(box, this.shape, shape)) boxes.push(piece);
    return new Tensor([...shape], this, boxes);
  }

  /** Axes `[begin, end)` as one; by default all. */
  flatten(begin = 0, end: number = this.rank): Tensor {
    checkWhole("the end of flatten", end, 0, this.rank);
    checkWhole("the first axis of flatten", begin, 0, end);
    return this.reshape(this.shape.toSpliced(begin, end - begin, product(this.shape.slice(begin, end))));
  }

  /** One axis as several. */
  unflatten(axis: number, sizes: readonly number[]): Tensor {
    this.#checkAxis("unflatten", axis);
    const [box] = this.boxes;
    const stride = this.boxes.length === 1 ? evenStride(box.spans[axis].modes, this.shape[axis]) : undefined;
    if (stride !== undefined && sizes.every(isSize) && product(sizes) === this.shape[axis]) {
      // An even axis of one box needs none of the work of a reshape.
      const spans = denseStrides(sizes).map((step, i) => line(0, sizes[i], step * stride));
      return new Tensor(this.shape.toSpliced(axis, 1, ...sizes), this, [
        respanned(box, axis, spans, box.spans[axis].offset),
      ]);
    }
    return this.reshape(this.shape.toSpliced(axis, 1, ...sizes));
  }

  /** Axis `i` of the result is axis `order[i]` of this. */
  transpose(order: readonly number[]): Tensor {
    if (order.length !== this.rank || !this.shape.every((_, axis) => order.includes(axis))) {
      throw new RangeError(`cannot transpose ${this} by [${order}]: the order must name each axis once`);
    }
    const boxes = this.boxes.map((box) =>
      withSpans(
        box,
        order.map((axis) => box.spans[axis]),
      ),
    );
    const shape = order.map((axis) => this.shape[axis]);
    return new Tensor(shape, this, boxes);
  }

  /** Takes axis `from` out and puts it back at `to`. */
  moveAxis(from: number, to: number): Tensor {
    this.#checkAxis("moveAxis", from);
    this.#checkAxis("moveAxis", to);
    if (from === to) return this;
    const boxes = this.boxes.map((box) => withSpans(box, moved(box.spans, from, to)));
    return new Tensor(moved(this.shape, from, to), this, boxes);
  }

  reverse(axis: number): Tensor {
    this.#checkAxis("reverse", axis);
    const boxes = mapSpans(this.boxes, axis, (span) => [mirrored(span, this.shape[axis])]);
    return new Tensor(this.shape, this, boxes);
  }

  /** Every `step`th position of an axis, from the first. */
  subsample(axis: number, step: number): Tensor {
    this.#checkAxis("subsample", axis);
    checkWhole("the step of subsample", step, 1);
    if (step === 1) return this;
    const size = this.shape[axis];
    const boxes = mapSpans(this.boxes, axis, (span) => sliceSpan(span, 0, size, step));
    return new Tensor(this.shape.with(axis, Math.ceil(size / step)), this, boxes);
  }

  /** The whole of an axis, `times` over. */
  broadcast(axis: number, times: number): Tensor {
    this.#checkAxis("broadcast", axis);
    checkWhole("the count of broadcast", times, 0);
    if (times === 1) return this;
    const copies = { count: times, step: this.shape[axis], stride: 0 };
    const boxes = mapSpans(this.boxes, axis, ({ start, offset, modes }) => [
      { start, offset, modes: merged(around(copies, modes)) },
    ]);
    return new Tensor(this.shape.with(axis, this.shape[axis] * times), this, boxes);
  }

  /** Broadcasts to `shape` as NumPy does. */
  expand(shape: readonly number[]): Tensor {
    const extra = shape.length - this.rank;
    if (extra < 0 || this.shape.some((size, axis) => size !== 1 && size !== shape[axis + extra])) {
      throw new RangeError(`cannot expand ${this} to [${shape}]: each of its axes must match or have one element`);
    }
    let view: Tensor = this;
    while (view.rank < shape.length) view = view.unsqueeze(0);
    return shape.reduce((t, size, axis) => (t.shape[axis] === size ? t : t.broadcast(axis, size)), view);
  }

  /** Adds zeros at both ends of an axis. They can be read, not written. */
  pad(axis: number, lower: number, upper: number): Tensor {
    this.#checkAxis("pad", axis);
    checkWhole("the lower padding", lower, 0);
    checkWhole("the upper padding", upper, 0);
    if (lower + upper === 0) return this;
    const zeros = (size: number): Tensor => Tensor.zeros(this.shape.with(axis, size), this);
    return Tensor.concat([zeros(lower), this, zeros(upper)], axis);
  }

  /** Puts `dilation − 1` zeros between neighbours. */
  dilate(axis: number, dilation: number): Tensor {
    this.#checkAxis("dilate", axis);
    checkWhole("the dilation", dilation, 1);
    const size = this.shape[axis];
    if (dilation === 1 || size < 2) return this;
    const boxes = mapSpans(this.boxes, axis, ({ start, offset, modes }) => [
      { start: start * dilation, offset, modes: modes.map((mode) => ({ ...mode, step: mode.step * dilation })) },
    ]);
    const shape = this.shape.with(axis, (size - 1) * dilation + 1);
    return new Tensor(shape, this, [...boxes, gapBox(shape, axis, size, dilation)]);
  }

  /** One axis as two, `[windows, size]`: element `k` of window `w` is position `w·step + k·dilation`. */
  windows(axis: number, { size, step = 1, dilation = 1 }: { size: number; step?: number; dilation?: number }): Tensor {
    this.#checkAxis("windows", axis);
    checkWhole("the size of a window", size, 1);
    checkWhole("the step of a window", step, 1);
    checkWhole("the dilation of a window", dilation, 1);
    const count = Math.max(0, Math.floor((this.shape[axis] - (size - 1) * dilation - 1) / step) + 1);
    const boxes = this.boxes.flatMap((box) => windowBoxes(box, axis, { count, size, step, dilation }));
    return new Tensor(this.shape.toSpliced(axis, 1, count, size), this, boxes);
  }

  /** Like `index`, at the position that is the trip of `loop`. The axis must advance by a constant step. */
  at(loop: Loop, axis = 0): Tensor {
    this.#checkAxis("at", axis);
    if (this.shape[axis] !== loop.count) {
      throw new RangeError(`axis ${axis} of ${this} must have one position for each of the loop's ${loop.count} trips`);
    }
    const boxes = this.boxes.map((box) => {
      const strideElems = evenStride(box.spans[axis].modes, loop.count);
      if (strideElems === undefined) {
        throw new RangeError(
          `axis ${axis} of ${this} does not advance by a constant step: copy it to a variable first`,
        );
      }
      const advances = strideElems === 0 ? box.advances : [...box.advances, { loop, strideElems }];
      const offset = box.offset + box.spans[axis].offset;
      return { variable: box.variable, offset, spans: box.spans.toSpliced(axis, 1), advances };
    });
    return new Tensor(this.shape.toSpliced(axis, 1), this, boxes);
  }

  /** The view as an offset and strides, if it is that simple. */
  strided(): StridedView | undefined {
    const [box] = this.boxes;
    if (this.boxes.length !== 1 || !box.variable) return undefined;
    const strides: number[] = [];
    for (let axis = 0; axis < box.spans.length; axis++) {
      const stride = evenStride(merged(box.spans[axis].modes), this.shape[axis]);
      if (stride === undefined) return undefined;
      strides.push(stride);
    }
    return { variable: box.variable, offset: firstOffset(box), strides, advances: box.advances };
  }

  #checkAxis(operation: string, axis: number): void {
    if (Number.isInteger(axis) && axis >= 0 && axis < this.rank) return;
    throw new RangeError(`${operation} got axis ${axis}, but ${this} has axes 0 to ${this.rank - 1}`);
  }
}
