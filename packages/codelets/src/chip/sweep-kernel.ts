import type { FieldLayout, VertexView } from "@tileconv/graph";
import type { KernelBuilder } from "@tileconv/jit";
import { walkVectors } from "../basic/walk-vectors.js";
import { addBlockProducts } from "./block-products.js";
import { BLOCK_AXES, type ChannelBlocks } from "./blocks.js";
import type { Stroke, Sweep } from "./sweep.js";

/** The offset of a position that counts row-major over the axes from `firstAxis` to the last but one. */
function offsetOf({ shape, strides }: FieldLayout, firstAxis: number, position: number): number {
  let offset = 0;
  for (let axis = shape.length - 2, rest = position; axis >= firstAxis; axis--) {
    offset += (rest % shape[axis]) * strides[axis];
    rest = Math.floor(rest / shape[axis]);
  }
  return offset;
}

/** Trip counts are constants, so each length of run gets a loop of its own over a table of starting points. */
function byLength(strokes: readonly Stroke[]): Map<number, Stroke[]> {
  const groups = new Map<number, Stroke[]>();
  for (const stroke of strokes) {
    const group = groups.get(stroke.length);
    if (group) group.push(stroke);
    else groups.set(stroke.length, [stroke]);
  }
  return groups;
}

/**
 * The kernel of every method. It clears the partials and adds each stroke to them, so they are rounded after each
 * block of input channels at each kernel position.
 */
export function emitSweep(k: KernelBuilder, vertex: VertexView<ChannelBlocks, FieldLayout>, sweep: Sweep): void {
  const { input: x, weights: w, partials: y } = vertex.fields;
  const { window, outStep, inStep } = sweep;
  walkVectors(k, vertex.fields, ["partials"], (at) => at.store("partials", k.constant(0)));

  const [input, weights, partials] = ["input", "weights", "partials"].map((name) => k.pointer(name));
  const taps = Array.from({ length: window.size }, (_, tap) => ({
    inputElems: tap * window.inStep * x.strides[BLOCK_AXES + window.dim],
    weightsElems: tap * w.strides[BLOCK_AXES + window.dim],
  }));
  const innermost = x.shape.length - 2;
  const alongRun = [
    [input, inStep * x.strides[innermost]],
    [partials, outStep * y.strides[innermost]],
  ] as const;
  const block = { k, input, weights, partials, taps, blocks: vertex.params, partialsType: y.type };
  const sweepField = (): void => {
    for (const [length, strokes] of byLength(sweep.strokes)) {
      const starts = [
        [input, strokes.map((stroke) => offsetOf(x, 2, stroke.input))],
        [weights, strokes.map((stroke) => offsetOf(w, BLOCK_AXES, stroke.kernel))],
        [partials, strokes.map((stroke) => offsetOf(y, 2, stroke.out))],
      ] as const;
      k.walkTable(starts, () =>
        addBlockProducts({ ...block, forEachOutput: (body) => k.walk(length, alongRun, body) }),
      );
    }
  };
  const [convGroups, outGroups, inGroups] = w.shape;
  k.walk(
    convGroups,
    [
      [input, x.strides[0]],
      [weights, w.strides[0]],
      [partials, y.strides[0]],
    ],
    () =>
      k.walk(
        outGroups,
        [
          [weights, w.strides[1]],
          [partials, y.strides[1]],
        ],
        () =>
          k.walk(
            inGroups,
            [
              [input, x.strides[1]],
              [weights, w.strides[2]],
            ],
            sweepField,
          ),
      ),
  );
}
