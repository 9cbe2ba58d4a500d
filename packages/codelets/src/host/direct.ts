import { type Codelet, defineCodelet, product } from "@tileconv/graph";
import type { Pointer, Vector } from "@tileconv/jit";
import { indices } from "@tileconv/target";
import { type Axis, Cursor, evenBlocks, LINE_ELEMS, SINGLE, strideOf, vectorLanes } from "./cursor.js";
import { type ProductParams, productAxes, productFault, productFields } from "./products.js";
import { storePositions, vectorStore } from "./store.js";

/** @internal */
export interface DirectParams extends ProductParams {
  /** The output channels in a panel of weights. A block takes a whole panel, so this is `vectors` vectors. */
  readonly panelChannels: number;
}

/** An innermost loop this short is written out. Others take `UNROLL` steps a trip. */
const SHORT_LOOP = 12;
const UNROLL = 4;
const FEW_BLOCKS = 8;
/** Weights that are used once, as in a fully-connected layer, are read in streams if each is a few pages long. */
const STREAMS = 4;
const MIN_STREAM_ELEMS = 4096;

/** `sums[r][v] += input[r] · weights[v]`. The shorter side stays in registers while the longer streams past. */
function outerProduct(cursor: Cursor, sums: Vector[][], input: (r: number) => Vector, weights: (v: number) => Vector) {
  const { k } = cursor;
  const [rows, vectors] = [indices(sums.length), indices(sums[0].length)];
  if (vectors.length <= rows.length) {
    const held = vectors.map(weights);
    for (const r of rows) {
      const x = input(r);
      for (const v of vectors) k.accumulate(sums[r][v], x, held[v]);
    }
    return;
  }
  const held = rows.map(input);
  for (const v of vectors) {
    const w = weights(v);
    for (const r of rows) k.accumulate(sums[r][v], held[r], w);
  }
}

/** While `blocks` blocks use one panel, they fetch the next between them, so that memory is never waited for. */
function prefetcher(
  cursor: Cursor,
  ahead: Pointer,
  { blocks, panelElems }: { blocks: number; panelElems: number },
): (elems: number) => void {
  // With few blocks memory sets the pace, and it serves two streams faster than one.
  const starts = blocks <= FEW_BLOCKS ? [0, Math.floor(panelElems / 2)] : [0];
  return (elems) => {
    const share = Math.ceil(elems / blocks / starts.length);
    for (const start of starts) {
      for (let offset = 0; offset < share; offset += LINE_ELEMS) cursor.k.prefetch(ahead, start + offset);
    }
    cursor.k.step(ahead, share);
  };
}

/** Walks an axis as several far-apart streams, which memory serves half as fast again as one. */
function inStreams(cursor: Cursor, axis: Axis, body: (step: number) => void): void {
  const length = Math.floor(axis.count / STREAMS);
  cursor.nest([{ ...axis, count: length }], () => {
    for (const stream of indices(STREAMS)) body(stream * length);
  });
  for (let step = STREAMS * length; step < axis.count; step++) body(step);
}

/**
 * The register-blocked method: each input is broadcast and multiplied by vectors of output channels. See
 * `ProductParams`. The weights are packed in the order of use, as `[g…, panel, k…, panelChannels]`, with zeros after
 * the last channel.
 * @internal
 */
export const directCodelet: Codelet<DirectParams> = /* @__PURE__ */ defineCodelet<DirectParams>({
  name: "Direct",
  fields: productFields,
  check: ({ params, fields }) =>
    productFault(params, fields, (groups, depth, channels) => [
      ...groups,
      Math.ceil(channels / params.panelChannels),
      ...depth,
      params.panelChannels,
    ]),
  kernel(k, { params, fields }) {
    const { groupAxes, rows, panelChannels, store } = params;
    const cursor = new Cursor(k, fields);
    const { at } = cursor;
    const { groups, outer, row, depth } = productAxes(cursor, params, fields);
    const inner: Axis = depth.at(-1) ?? SINGLE;
    const channel = cursor.axis(storePositions(store, -1));
    const storeVector = vectorStore(cursor, store, fields);
    const panelElems = product(depth.map((axis) => axis.count)) * panelChannels;
    const blocks = product(outer.map((axis) => axis.count)) * Math.ceil(row.count / rows);
    const streamed = blocks === 1 && inner.count * panelChannels >= STREAMS * MIN_STREAM_ELEMS;
    // A shortcut was written layers ago and has left the cache, so it is asked for before the sums that wait for it.
    const moving = Object.keys(channel.strides).filter((name) => strideOf(row, name) !== 0);
    const lateFields = moving.length > 1 ? moving : [];

    const block = (height: number, lanes: number[], prefetch: (elems: number) => void): void => {
      for (const name of lateFields) {
        for (const r of indices(height)) {
          for (let c = 0; c < lanes.length * k.lanes; c += LINE_ELEMS)
            k.prefetch(at[name], r * strideOf(row, name) + c);
        }
      }
      const sums = indices(height).map(() => lanes.map(() => k.variable(k.constant(0))));
      const term = (step: number): void =>
        outerProduct(
          cursor,
          sums,
          (r) => k.broadcast(at.input, r * strideOf(row, "input") + step * strideOf(inner, "input")),
          (v) =>
            k.load(
              at.weights,
              step * strideOf(inner, "weights") + v * k.lanes,
              Math.min(k.lanes, panelChannels - v * k.lanes),
            ),
        );
      cursor.nest(depth.slice(0, -1), () => {
        if (streamed) inStreams(cursor, inner, term);
        else {
          cursor.blocks(inner, inner.count > SHORT_LOOP ? UNROLL : SHORT_LOOP, (steps) => {
            prefetch(steps * panelChannels);
            indices(steps).forEach(term);
          });
        }
      });
      for (const r of indices(height)) {
        for (const [v, count] of lanes.entries()) {
          const place = [[row, r] as const, [channel, v * k.lanes] as const];
          storeVector(sums[r][v], place, count);
        }
      }
    };

    const panelStride = fields.weights.strides[groupAxes];
    const byPanel = { ...channel, strides: { ...channel.strides, weights: panelStride / panelChannels } };
    cursor.nest(groups, () =>
      cursor.blocks(byPanel, panelChannels, (channels) => {
        const prefetch = prefetcher(cursor, k.fork(at.weights, panelStride || panelElems), { blocks, panelElems });
        const lanes = vectorLanes(channels, k.lanes);
        cursor.nest(outer, () =>
          cursor.walk(row, evenBlocks(row.count, rows), (height) => block(height, lanes, prefetch)),
        );
      }),
    );
  },
});
