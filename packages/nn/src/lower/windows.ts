import { type Expression, type PoolAxis, poolCodelet, poolSegments, tapsBefore } from "@tileconv/codelets";
import { orderOf, type Tensor } from "@tileconv/graph";
import { product } from "@tileconv/target";
import type { NodeOf } from "../network/node.js";
import { filled, powerOfTwoFrom } from "../shape.js";
import type { Emitter } from "./emitter.js";
import { addMargins } from "./margins.js";

/** A pool's kernel has code for each way that the edges cut its windows. An 11×11 average with padding has 121. */
const MAX_POOL_REGIONS = 128;

interface Pool {
  readonly name: string;
  readonly op: "max" | "sum";
  readonly axes: readonly PoolAxis[];
  /** For each axis, a number for each output. A sum is divided by the product of its numbers. */
  readonly divisors?: readonly Float32Array[];
}

/** What each of the `outputs` of an average, or of a part of one, is divided by along an axis. */
function poolDivisors(node: NodeOf<"pool">, axis: number, outputs: number): Float32Array {
  const divisors = new Float32Array(outputs);
  if (node.kind === "partial") return divisors.fill(powerOfTwoFrom(node.axes[axis].taps));
  // A chain has a pool for each axis of the field, in order, so this finds the one that slides along `axis`.
  let pool = node;
  for (let later = node.shape.length - 1; later > axis; later--) {
    const [x] = pool.inputs;
    if (x.op === "pool" && x.kind === "partial") pool = x;
  }
  // Blocks of channels come as samples, which resizes two axes that no window slides along.
  if (outputs !== node.shape[axis]) return divisors.fill(1);
  const window = pool.axes[axis];
  const end = pool.inputs[0].shape[axis] + window.countedUpper;
  const divided = pool === node ? 1 : powerOfTwoFrom(window.taps);
  return divisors.map((_, i) => (tapsBefore(window, i, end) - tapsBefore(window, i, -window.countedLower)) / divided);
}

/** Each tile gets only the rows that its windows reach. */
function addWindows(emitter: Emitter, { name, op, axes, divisors }: Pool, x: Tensor, to: Tensor): void {
  const work = to.elements * (1 + product(axes.map(({ taps }) => taps)));
  emitter.shared(`${name}/pool`, to, work, ({ begin, end, out }) => {
    const firstTap = (i: number, output: number) => axes[i].start + output * axes[i].stride;
    const within = (i: number, position: number) => Math.min(Math.max(position, 0), x.shape[i] - 1);
    const from = axes.map((_, i) => within(i, firstTap(i, begin[i])));
    const until = axes.map(({ taps, dilation }, i) => within(i, firstTap(i, end[i] - 1) + (taps - 1) * dilation) + 1);
    const own = axes.map((axis, i) => ({ ...axis, start: firstTap(i, begin[i]) - from[i] }));
    const segments = own.map((axis, i) =>
      poolSegments(axis, until[i] - from[i], out.shape[i], divisors?.[i].subarray(begin[i], end[i])),
    );
    return { codelet: poolCodelet, params: { op, axes: own, segments }, fields: { in: x.crop(from, until), out } };
  });
}

/** Pools a copy of `x` whose margins change no result, so that no window is cut, and then divides in a step of its own. */
function addUncutWindows(emitter: Emitter, { name, op, axes, divisors }: Pool, x: Tensor, to: Tensor): void {
  const temporary = (role: string, shape: readonly number[]) =>
    emitter.allocate({ name: `${name}/${role}`, shape, order: orderOf(x), constant: to.isConstant, type: "float" });
  // Taps that lie outside the input for every output are dropped.
  const reaching = axes.map((axis, i) => {
    const skipped = tapsBefore(axis, to.shape[i] - 1, 0);
    const taps = Math.max(1, tapsBefore(axis, 0, x.shape[i]) - skipped);
    return { ...axis, taps, start: axis.start + skipped * axis.dilation };
  });
  const lower = reaching.map(({ start }) => Math.max(0, -start));
  const ends = lower.map((margin, i) => margin + x.shape[i]);
  const uncut = reaching.map((axis, i) => ({ ...axis, start: axis.start + lower[i] }));
  const outer = temporary(
    "padded",
    uncut.map(({ start, stride, taps, dilation }, i) =>
      Math.max(ends[i], start + (to.shape[i] - 1) * stride + (taps - 1) * dilation + 1),
    ),
  );
  emitter.step(`${name}/pad`, outer, (computeSet) => {
    emitter.addMap(computeSet, { operands: [x], to: outer.crop(lower, ends) });
    addMargins(emitter, computeSet, { outer, lower, shape: x.shape }, op === "max" ? -Infinity : 0);
  });
  const sums = divisors ? temporary("sums", to.shape) : to;
  addWindows(emitter, { name, op, axes: uncut }, outer, sums);
  if (!divisors) return;
  const factors = divisors.map((all, i) => {
    const data = all.every((divisor) => divisor === all[0]) ? all.subarray(0, 1) : all;
    return emitter.given(`${name}/divisors`, filled(to.rank, 1).with(i, data.length), data, "float");
  });
  const operands = [sums, ...factors];
  const [sum, ...rest] = operands.map((_, index): Expression => ({ op: "operand", index }));
  const expression: Expression = { op: "div", args: [sum, rest.reduce((a, b) => ({ op: "mul", args: [a, b] }))] };
  emitter.step(`${name}/map`, to, (computeSet) => emitter.addMap(computeSet, { expression, operands, to }));
}

export function addPool(emitter: Emitter, node: NodeOf<"pool">, x: Tensor, to: Tensor): void {
  const { name, kind, axes } = node;
  const divisors = kind === "max" ? undefined : axes.map((_, axis) => poolDivisors(node, axis, to.shape[axis]));
  const pool: Pool = { name, op: kind === "max" ? kind : "sum", axes, divisors };
  // A chip's tiles each have a small part of the result, and so few regions.
  const regions = emitter.onChip
    ? 1
    : product(axes.map((axis, i) => poolSegments(axis, x.shape[i], to.shape[i], divisors?.[i]).length));
  (regions > MAX_POOL_REGIONS ? addUncutWindows : addWindows)(emitter, pool, x, to);
}
