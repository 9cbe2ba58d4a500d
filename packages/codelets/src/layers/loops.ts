import type { KernelBuilder, Pointer, Vector } from "@tileconv/jit";

/** One loop over several fields: its trips, and how far each field moves on a trip. The output comes first. */
export interface Axis {
  readonly count: number;
  readonly strides: readonly number[];
}

/** Stands in where there is no axis to put in the lanes. */
export const singleAxis = (fields: number): Axis => ({ count: 1, strides: new Array(fields).fill(0) });

/** Orders axes by the strides of one field, outermost first, drops those of one trip and joins those that run on. */
export function simplifyAxes(axes: readonly Axis[], byField = 0): Axis[] {
  const reach = (axis: Axis) => Math.abs(axis.strides[byField]);
  const joined: Axis[] = [];
  for (const axis of axes.filter(({ count }) => count !== 1).sort((a, b) => reach(b) - reach(a))) {
    const outer = joined.at(-1);
    if (outer?.strides.every((stride, field) => stride === axis.strides[field] * axis.count)) {
      joined[joined.length - 1] = { count: outer.count * axis.count, strides: axis.strides };
    } else joined.push(axis);
  }
  return joined;
}

/** Nested loops, the first axis outermost. */
export function walkAxes(
  k: KernelBuilder,
  pointers: readonly Pointer[],
  axes: readonly Axis[],
  body: () => void,
): void {
  if (axes.length === 0) {
    body();
    return;
  }
  const steps = pointers.map((pointer, field) => [pointer, axes[0].strides[field]] as const);
  const moving = steps.filter(([, stride]) => stride !== 0);
  k.walk(axes[0].count, moving, () => walkAxes(k, pointers, axes.slice(1), body));
}

/** Elements `at` to `at + lanes − 1` of an axis, counted from where the pointers stand. */
export interface Run {
  readonly at: number;
  readonly lanes: number;
}

/**
 * Covers an axis with runs of up to a vector, and hands them to `body` up to `block` at a time. A last run
 * that would be short moves back to be whole instead, so `body` must not mind doing an element twice.
 */
export function coverAxis(
  k: KernelBuilder,
  pointers: readonly Pointer[],
  axis: Axis,
  { block }: { block: number },
  body: (runs: readonly Run[]) => void,
): void {
  const { lanes } = k;
  const runs = (from: number, to: number): Run[] =>
    Array.from({ length: Math.ceil((to - from) / lanes) }, (_, i) => ({
      at: Math.max(0, Math.min(from + i * lanes, to - lanes)),
      lanes: Math.min(lanes, axis.count),
    }));
  const step = block * lanes;
  const trips = Math.floor(axis.count / step);
  walkAxes(k, pointers, [{ count: trips, strides: axis.strides.map((stride) => stride * step) }], () =>
    body(runs(0, step)),
  );
  if (trips * step < axis.count) body(runs(trips * step, axis.count));
}

/** Transposes up to `k.lanes` rows; the shuffles that no result needs are dropped with the rest of the dead code. */
export function transposed(k: KernelBuilder, rows: readonly Vector[]): Vector[] {
  return k.transpose(Array.from({ length: k.lanes }, (_, i) => rows[i] ?? k.constant(0)));
}

/** A run of elements that lie `stride` apart, `offset` from the pointer. */
export function loadRun(k: KernelBuilder, pointer: Pointer, stride: number, { at, lanes }: Run, offset = 0): Vector {
  const first = offset + at * stride;
  if (stride === 0 || lanes === 1) return k.broadcast(pointer, first);
  if (stride === 1) return k.load(pointer, first, lanes);
  return transposed(
    k,
    Array.from({ length: lanes }, (_, lane) => k.broadcast(pointer, first + lane * stride)),
  )[0];
}

export function storeRun(
  k: KernelBuilder,
  pointer: Pointer,
  stride: number,
  { at, lanes }: Run,
  v: Vector,
  offset = 0,
): void {
  const first = offset + at * stride;
  if (stride === 1 || lanes === 1) k.store(pointer, first, v, lanes);
  else
    for (const [lane, single] of transposed(k, [v]).slice(0, lanes).entries())
      k.store(pointer, first + lane * stride, single, 1);
}

/** Instructions to load or store a run at a stride. */
export function runCost(stride: number, lanes: number): number {
  return stride === 0 || stride === 1 || lanes === 1 ? 1 : 2 * lanes;
}

/** Elements that a run along an axis does for the first time, on average. */
export function usefulLanes(k: KernelBuilder, { count }: Axis): number {
  return count / Math.ceil(count / k.lanes);
}

/** The first of the candidates that cost least. */
export function cheapest<T>(candidates: readonly T[], cost: (candidate: T) => number): T {
  return candidates.reduce((best, candidate) => (cost(candidate) < cost(best) ? candidate : best));
}
