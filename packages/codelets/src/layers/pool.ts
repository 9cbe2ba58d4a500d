import { type Codelet, product } from "@tileconv/graph";
import { streamingCycles } from "./cycles.js";
import { emitFold } from "./fold.js";

/**
 * Along one axis, tap `t` of output `i` is input `start + i·stride + t·dilation`. Taps outside the input are skipped.
 * @internal
 */
export interface PoolAxis {
  readonly taps: number;
  readonly stride: number;
  readonly dilation: number;
  readonly start: number;
  /** Positions before the input, and after it, that an average still divides by. */
  readonly countedLower: number;
  readonly countedUpper: number;
}

/**
 * A pool, with an entry for every axis of its fields.
 * @internal
 */
export interface PoolParams {
  readonly kind: "max" | "average";
  readonly axes: readonly PoolAxis[];
}

/** Neighbouring outputs whose windows are cut alike. */
interface Segment {
  readonly from: number;
  count: number;
  readonly firstTap: number;
  readonly taps: number;
  readonly counted: number;
}

function segments(axis: PoolAxis, inputs: number, outputs: number): Segment[] {
  const found: Segment[] = [];
  for (let from = 0; from < outputs; from++) {
    const tapsBefore = (position: number) =>
      Math.min(axis.taps, Math.max(0, Math.ceil((position - axis.start - from * axis.stride) / axis.dilation)));
    const firstTap = tapsBefore(0);
    const taps = tapsBefore(inputs) - firstTap;
    const counted = tapsBefore(inputs + axis.countedUpper) - tapsBefore(-axis.countedLower);
    const last = found.at(-1);
    if (last?.firstTap === firstTap && last.taps === taps && last.counted === counted) last.count++;
    else found.push({ from, count: 1, firstTap, taps, counted });
  }
  return found;
}

/**
 * The maximum or mean of sliding windows. It never reads outside its input, so padding needs no storage.
 * @internal
 */
export const poolCodelet: Codelet<PoolParams> = {
  name: "pool",
  fields: { in: { access: "read", layout: "any" }, out: { access: "write", layout: "any" } },
  check({ params: { axes }, fields }) {
    const fits = fields.in.shape.length === axes.length && fields.out.shape.length === axes.length;
    return fits ? undefined : `both fields must have ${axes.length} axes, one for each of the pool's`;
  },
  kernel(k, { params: { kind, axes }, fields: { in: input, out } }) {
    const regions = axes.reduce<Segment[][]>(
      (outer, axis, i) =>
        outer.flatMap((region) => segments(axis, input.shape[i], out.shape[i]).map((last) => [...region, last])),
      [[]],
    );
    for (const region of regions) {
      const firstInput = region.map(
        ({ from, firstTap }, i) => axes[i].start + from * axes[i].stride + firstTap * axes[i].dilation,
      );
      emitFold(k, {
        op: kind === "max" ? "max" : "sum",
        output: k.pointer(
          "out",
          region.reduce((offset, { from }, i) => offset + from * out.strides[i], out.offset),
        ),
        input: k.pointer(
          "in",
          firstInput.reduce((offset, at, i) => offset + at * input.strides[i], input.offset),
        ),
        kept: region.map(({ count }, i) => ({ count, strides: [out.strides[i], input.strides[i] * axes[i].stride] })),
        folded: region.map(({ taps }, i) => ({ count: taps, strides: [0, input.strides[i] * axes[i].dilation] })),
        scale: kind === "max" ? 1 : 1 / product(region.map(({ counted }) => counted)),
        format: out,
      });
    }
  },
  cycles: ({ params, fields }, chip) =>
    streamingCycles(chip, fields.out, product(params.axes.map(({ taps }) => taps)) + 1),
};
