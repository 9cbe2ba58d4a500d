import { poolCodelet, reduceAxesCodelet, resampleCodelet } from "@tileconv/codelets";
import type { Tensor } from "@tileconv/graph";
import type { NodeOf } from "../network/node.js";
import { elementCount } from "../shape.js";
import type { Emitter } from "./emitter.js";

/** Each tile gets only the rows that its windows reach. */
export function addPool(emitter: Emitter, { name, kind, axes }: NodeOf<"pool">, x: Tensor, to: Tensor): void {
  const work = to.elements * (1 + elementCount(axes.map(({ taps }) => taps)));
  emitter.step(`${name}/pool`, to, (computeSet) =>
    emitter.share(to, work, ({ begin, end }, tile, out) => {
      const firstTap = (i: number, output: number) => axes[i].start + output * axes[i].stride;
      const within = (i: number, position: number) => Math.min(Math.max(position, 0), x.shape[i] - 1);
      const from = axes.map((_, i) => within(i, firstTap(i, begin[i])));
      const until = axes.map(({ taps, dilation }, i) => within(i, firstTap(i, end[i] - 1) + (taps - 1) * dilation) + 1);
      const params = { kind, axes: axes.map((axis, i) => ({ ...axis, start: firstTap(i, begin[i]) - from[i] })) };
      emitter.graph.addVertex(computeSet, {
        codelet: poolCodelet,
        tile,
        params,
        fields: { in: x.crop(from, until), out },
      });
    }),
  );
}

/** Tiles share the results; the terms of one result stay together. */
export function addReduce(emitter: Emitter, { name, kind, axes }: NodeOf<"reduce">, x: Tensor, to: Tensor): void {
  emitter.step(`${name}/reduce`, to, (computeSet) =>
    emitter.share(to, x.elements, ({ begin, end }, tile, out) => {
      const terms = x.crop(
        begin,
        end.map((at, axis) => (axes.includes(axis) ? x.shape[axis] : at)),
      );
      emitter.graph.addVertex(computeSet, {
        codelet: reduceAxesCodelet,
        tile,
        params: { op: kind },
        fields: { in: terms, out },
      });
    }),
  );
}

/** Each tile gets its part of the table, and the span of the input that the part names. */
export function addResample(emitter: Emitter, { name, axis, table }: NodeOf<"resample">, x: Tensor, to: Tensor): void {
  const { taps } = table;
  const weights = table.weights && emitter.given(`${name}/weights`, [to.shape[axis], taps], table.weights, "float");
  emitter.step(`${name}/resample`, to, (computeSet) =>
    emitter.share(to, to.elements * (1 + taps), ({ begin, end }, tile, out) => {
      const indices = table.indices.subarray(begin[axis] * taps, end[axis] * taps);
      const [lowest, highest] = [indices.reduce((a, b) => Math.min(a, b)), indices.reduce((a, b) => Math.max(a, b))];
      emitter.graph.addVertex(computeSet, {
        codelet: resampleCodelet,
        tile,
        params: { axis, taps, indices: Array.from(indices, (index) => index - lowest) },
        fields: {
          in: x.crop(begin.with(axis, lowest), end.with(axis, highest + 1)),
          weights: weights?.slice(0, begin[axis], end[axis]),
          out,
        },
      });
    }),
  );
}
