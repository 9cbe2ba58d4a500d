import type { FieldLayout } from "@tileconv/graph";
import type { KernelBuilder, Pointer, Vector } from "@tileconv/jit";

/** One vector's worth of positions, the same in every field. */
export interface VectorPosition {
  /** Fewer than the back end's at the end of a row. */
  readonly lanes: number;
  load(field: string): Vector;
  store(field: string, value: Vector): void;
  /** A new pointer to this position in a field. */
  pointer(field: string): Pointer;
}

interface Axis {
  count: number;
  readonly strides: readonly number[];
}

/** Enough to hide the loop's own instructions behind loads and stores. */
const UNROLL = 4;

/** The axes of the fields, outermost first, with neighbours joined wherever every field allows it. */
function jointAxes(layouts: readonly Pick<FieldLayout, "shape" | "strides">[]): Axis[] {
  const axes: Axis[] = [];
  for (const [axis, count] of layouts[0].shape.entries()) {
    if (count === 1) continue;
    const strides = layouts.map((layout) => layout.strides[axis]);
    const outer = axes.at(-1);
    const joins = outer?.strides.every((stride, field) => stride === strides[field] * count);
    axes.push({ count: joins ? count * (axes.pop() as Axis).count : count, strides });
  }
  return axes;
}

/** Emits loops that call `body` on every vector of some fields of one shape, whose strides are not negative. */
export function walkVectors(
  k: KernelBuilder,
  fields: Readonly<Record<string, Pick<FieldLayout, "shape" | "strides">>>,
  names: readonly string[],
  body: (at: VectorPosition) => void,
): void {
  const axes = jointAxes(names.map((name) => fields[name]));
  const rowElems = axes.at(-1)?.strides.every((stride) => stride === 1) ? (axes.pop() as Axis).count : 1;
  const pointers = Object.fromEntries(names.map((name) => [name, k.pointer(name)]));
  const steps = (strides: (field: number) => number): [Pointer, number][] =>
    names.map((name, field) => [pointers[name], strides(field)]);
  const stretch = (begin: number, end: number): void => {
    for (let offset = begin; offset < end; offset += k.lanes) {
      const lanes = Math.min(k.lanes, end - offset);
      body({
        lanes,
        load: (field) => k.load(pointers[field], offset, lanes),
        store: (field, value) => k.store(pointers[field], offset, value, lanes),
        pointer: (field) => k.fork(pointers[field], offset),
      });
    }
  };
  const blockElems = UNROLL * k.lanes;
  const blocks = Math.floor(rowElems / blockElems);
  const walk = (level: number): void => {
    const axis = axes[level];
    if (axis) {
      const outerSteps = steps((field) => axis.strides[field]);
      k.walk(axis.count, outerSteps, () => walk(level + 1));
      return;
    }
    const rowSteps = steps(() => blockElems);
    k.walk(blocks, rowSteps, () => stretch(0, blockElems));
    stretch(blocks * blockElems, rowElems);
  };
  walk(0);
}

/** The contract of an elementwise codelet: what is wrong if two fields differ in shape. */
export function shapeFault(fields: Readonly<Record<string, Pick<FieldLayout, "shape">>>, a: string, b: string) {
  const [first, second] = [fields[a].shape, fields[b].shape];
  if (first.length === second.length && first.every((size, axis) => size === second[axis])) return undefined;
  return `"${a}" has shape [${first}] and "${b}" has [${second}], but they must be equal`;
}
