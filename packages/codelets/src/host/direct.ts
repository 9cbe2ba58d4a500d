import { type Codelet, type FieldLayout, type FieldShape, product } from "@tileconv/graph";
import {
  type Axis,
  Cursor,
  evenBlocks,
  type KernelBuilder,
  LINE_ELEMS,
  type Pointer,
  SINGLE,
  strideOf,
  type Vector,
  vectorLanes,
} from "@tileconv/jit";
import { indices, storageOf, type VariableType } from "@tileconv/target";
import { LANE_STEPS, outerProduct, outerProductsByLane } from "./outer-product.js";
import { mixedProductFields, mixFault, type ProductParams, productAxes, productFault, unrolling } from "./products.js";
import { blockStore, storePositions, zeroSums } from "./store.js";

/** The parameters of `directCodelet`. */
export interface DirectParams extends ProductParams {
  /** The output channels in a panel of weights. A block takes a whole panel, so this is `vectors` vectors. */
  readonly panelChannels: number;
  /** A vertex of one block reads the last `k` axis as this many far-apart streams. The default is 1. */
  readonly weightStreams?: number;
  /**
   * A vertex of 2 to `partBlocks` blocks makes its sums in this many parts, and keeps the partial sums in the output.
   * That needs a plain store of floats, `k` axes that merge into one, and no `wanted`. Both default to 1.
   */
  readonly sumParts?: number;
  readonly partBlocks?: number;
}

/** With no more blocks than this to a panel, memory limits the speed, and it serves two streams faster than one. */
const FEW_BLOCKS = 8;

/** The hardware prefetches only within a page, so it cannot follow rows that lie half a page apart. */
const FAR_ROW_ELEMS = 512;

const prefetchStreams = (blocks: number, cacheLevel: 1 | 2): number =>
  blocks <= FEW_BLOCKS && cacheLevel === 2 ? 2 : 1;

/**
 * Prefetches the next `nextElems` weights while `blocks` blocks use the present ones. A block calls the result for each
 * `elems` weights that it uses, and so prefetches its share.
 */
function prefetcher(
  cursor: Cursor,
  ahead: Pointer,
  {
    blocks,
    nextElems,
    cacheLevel,
    lineElems = LINE_ELEMS,
  }: { blocks: number; nextElems: number; cacheLevel: 1 | 2; lineElems?: number },
): (elems: number) => void {
  const starts = [0, Math.floor(nextElems / 2)].slice(0, prefetchStreams(blocks, cacheLevel));
  return (elems) => {
    const share = Math.ceil(elems / blocks / starts.length);
    for (const start of starts) {
      for (let offset = 0; offset < share; offset += lineElems) cursor.k.prefetch(ahead, start + offset, cacheLevel);
    }
    cursor.k.step(ahead, share);
  };
}

/** Cuts an axis into `streams` equal lengths, and takes a step of each in turn. */
function inStreams(cursor: Cursor, axis: Axis, streams: number, body: (step: number) => void): void {
  const length = Math.floor(axis.count / streams);
  cursor.nest([{ ...axis, count: length }], () => {
    for (const stream of indices(streams)) body(stream * length);
  });
  for (let step = streams * length; step < axis.count; step++) body(step);
}

/** How many neighbouring terms of a sum share a lane. */
const termsPerLane = (type: VariableType): number => 4 / storageOf(type).bytes;

function integerFault({ input, weights }: Readonly<Record<string, FieldShape<VariableType>>>): string | undefined {
  const [terms, perLane] = [input.shape.at(-1) ?? 1, termsPerLane(input.type)];
  if (perLane === 4 && weights.type !== "int8") return `the weights are ${weights.type}, but bytes need int8`;
  return terms % perLane === 0
    ? undefined
    : `the input's last axis has ${terms} terms, but ${input.type} needs a multiple of ${perLane}`;
}

/** An input of integers whose last axis counts lanes. */
function inLanes(input: FieldLayout<VariableType>, perLane: number): FieldLayout<VariableType> {
  const [count, stride] = [(input.shape.at(-1) as number) / perLane, input.strides.at(-1)];
  if (stride !== 1) throw new Error(`the input's last axis has stride ${stride}, but integers need 1`);
  return { ...input, shape: input.shape.with(-1, count), strides: input.strides.with(-1, count > 1 ? perLane : 0) };
}

/**
 * The register-blocked method: each input is broadcast and multiplied by vectors of output channels. See
 * `ProductParams`. The weights are packed in the order of use, as `[g…, panel, k…, panelChannels]`, with zeros after
 * the last channel. With `wanted`, of shape `[g…, m…]`, a block whose positions are all 0 there is left as it is.
 *
 * Integers are multiplied n terms at a time: two for an int16 input, and four for the back end's `byteInputs`. The last
 * `k` axis is a multiple of n, and a panel has n weights of each channel side by side: `[g…, panel, k…, k / n, n · panelChannels]`.
 */
export const directCodelet: Codelet<DirectParams, VariableType> = {
  name: "Direct",
  fields: (params) => ({
    ...mixedProductFields(params, "any", ["int16", "uint8", "int8"]),
    wanted: { access: "read", layout: "strided", optional: true },
  }),
  check: ({ params, fields }) =>
    mixFault(fields) ??
    integerFault(fields) ??
    productFault(params, fields, (groups, depth, channels) => [
      ...groups,
      Math.ceil(channels / params.panelChannels),
      ...depth.map((size, axis) => (axis === depth.length - 1 ? size / termsPerLane(fields.input.type) : size)),
      termsPerLane(fields.input.type) * params.panelChannels,
    ]),
  kernel(k, { params, fields: given }) {
    const perLane = termsPerLane(given.input.type);
    const integers = perLane > 1;
    if (perLane === 4 && given.input.type !== k.byteInputs)
      throw new Error(`this back end cannot multiply ${given.input.type}`);
    const fields = integers ? { ...given, input: inLanes(given.input, perLane) } : given;
    const { groupAxes, rows, panelChannels, store, weightStreams = 1, sumParts = 1, partBlocks = 1 } = params;
    const cursor = new Cursor(k, fields);
    const { at } = cursor;
    const { groups, outer, row, depth } = productAxes(cursor, params, fields);
    const inner: Axis = depth.at(-1) ?? SINGLE;
    const channel = cursor.axis(storePositions(store, -1));
    // Arm stores two neighbours at once, if nothing is computed between them.
    const order = k.multipliesByLane && store.expression.op === "operand" ? "rows" : "vectors";
    const storeBlock = blockStore(cursor, store, fields, { row, channel, order });
    const [rowElems, inputElems, weightElems] = [
      strideOf(row, "input"),
      strideOf(inner, "input"),
      strideOf(inner, "weights"),
    ];
    const panelElems = product(depth.map((axis) => axis.count)) * panelChannels * perLane;
    const blocks = product(outer.map((axis) => axis.count)) * Math.ceil(row.count / rows);
    const byLane = k.multipliesByLane && perLane !== 2 && inputElems === perLane;
    const streamed = weightStreams > 1 && blocks === 1;
    // An operand that varies by position, such as a residual, was written layers ago and has left the cache. So a block
    // prefetches it, and the output, before it starts its sums. It prefetches an output whose rows lie far apart, too.
    const moving = Object.keys(channel.strides).filter((name) => strideOf(row, name) !== 0);
    const lateFields = moving.length > 1 || strideOf(row, "output") >= FAR_ROW_ELEMS ? moving : [];

    const plain =
      store.operands === 0 && store.expression.op === "operand" && fields.output.type === "float" && !integers;
    const inParts = sumParts > 1 && blocks > 1 && blocks <= partBlocks && plain && depth.length === 1 && !fields.wanted;

    const eachBlock = (body: (height: number) => void): void =>
      cursor.nest(outer, () => cursor.walk(row, evenBlocks(row.count, rows), body));
    const eachSum = (height: number, lanes: number[], body: (r: number, v: number, elems: number) => void): void => {
      for (let r = 0; r < height; r++) {
        for (let v = 0; v < lanes.length; v++) body(r, v, r * strideOf(row, "output") + v * k.lanes);
      }
    };

    const [accumulate, broadcast, load]: [
      KernelBuilder["accumulate"],
      KernelBuilder["broadcast"],
      KernelBuilder["load"],
    ] = !integers
      ? [k.accumulate, k.broadcast, k.load]
      : perLane === 2
        ? [k.accumulatePairs, k.broadcastPair, k.loadPairs]
        : [k.accumulateQuads, k.broadcastQuad, k.loadQuads];
    const block = (height: number, lanes: number[], terms: Axis, prefetch: (elems: number) => void): Vector[][] => {
      for (const name of lateFields) {
        for (let r = 0; r < height; r++) {
          for (let c = 0; c < lanes.length * k.lanes; c += LINE_ELEMS)
            k.prefetch(at[name], r * strideOf(row, name) + c);
        }
      }
      const sums = zeroSums(k, height, lanes.length);
      const weights = (step: number, v: number): Vector =>
        load(at.weights, step * weightElems + v * k.lanes * perLane, Math.min(k.lanes, panelChannels - v * k.lanes));
      const term = (step: number): void =>
        outerProduct(
          accumulate,
          sums,
          (r) => broadcast(at.input, r * rowElems + step * inputElems),
          (v) => weights(step, v),
        );
      const laneTerms = (step: number): void =>
        outerProductsByLane(
          k,
          accumulate,
          sums,
          (r) => load(at.input, r * rowElems + step * inputElems),
          (lane, v) => weights(step + lane, v),
        );
      cursor.nest(depth.slice(0, -1), () => {
        if (streamed) inStreams(cursor, terms, weightStreams, term);
        else {
          cursor.blocks(
            terms,
            Math.max(byLane ? LANE_STEPS : 1, unrolling(terms.count, height * lanes.length)),
            (steps) => {
              prefetch(steps * panelChannels * perLane);
              let step = 0;
              for (; byLane && step + LANE_STEPS <= steps; step += LANE_STEPS) laneTerms(step);
              for (; step < steps; step++) term(step);
            },
          );
        }
      });
      return sums;
    };

    const panelStride = fields.weights.strides[groupAxes];
    const wholePanel = (channels: number): void => {
      const lanes = vectorLanes(channels, k.lanes);
      const next = k.fork(at.weights, panelStride || panelElems);
      const prefetch = prefetcher(cursor, next, {
        blocks,
        nextElems: panelElems,
        cacheLevel: 2,
        lineElems: LINE_ELEMS * termsPerLane(fields.weights.type),
      });
      const fill = (height: number): void => storeBlock(block(height, lanes, inner, prefetch), channels);
      const fillIfWanted = (height: number): void => {
        const flags = indices(height).map((r) => k.load(at.wanted, r * strideOf(row, "wanted"), 1));
        k.when(
          flags.reduce((a, b) => k.or(a, b)),
          () => fill(height),
        );
        // `when` restores every pointer, so advance the prefetch pointer by this block's share here.
        k.step(next, Math.ceil(panelElems / blocks / prefetchStreams(blocks, 2)));
      };
      eachBlock(fields.wanted ? fillIfWanted : fill);
    };

    // All the blocks use one part of the weights while it is in the L1 cache. Each weight then comes from L2 only once,
    // which leaves that bandwidth for prefetching the next part.
    const panelInParts = (channels: number): void => {
      const lanes = vectorLanes(channels, k.lanes);
      eachBlock((height) =>
        eachSum(height, lanes, (_, v, elems) => k.store(at.output, elems, k.constant(0), lanes[v])),
      );
      cursor.walk(inner, evenBlocks(inner.count, Math.ceil(inner.count / sumParts)), (count) => {
        const nextElems = count * panelChannels;
        const prefetch = prefetcher(cursor, k.fork(at.weights, nextElems), { blocks, nextElems, cacheLevel: 1 });
        eachBlock((height) => {
          const sums = block(height, lanes, { ...inner, count }, prefetch);
          eachSum(height, lanes, (r, v, elems) =>
            k.store(at.output, elems, k.add(sums[r][v], k.load(at.output, elems, lanes[v])), lanes[v]),
          );
        });
      });
    };

    const byPanel = { ...channel, strides: { ...channel.strides, weights: panelStride / panelChannels } };
    cursor.nest(groups, () => cursor.blocks(byPanel, panelChannels, inParts ? panelInParts : wholePanel));
  },
};
