import { type Codelet, defineCodelet } from "@tileconv/graph";
import { indices } from "@tileconv/target";
import type { Matrix, WinogradMatrices } from "../winograd/matrices.js";
import { type StridedFilter, stridedMatrices } from "../winograd/strided.js";
import { type Axis, Cursor, LINE_ELEMS, mergeAxes, strideOf, vectorLanes } from "./cursor.js";
import { emitLinearMap } from "./linear-map.js";
import { type StoreParams, storeFault, storeFields, storePositions, vectorStore } from "./store.js";

/** @internal */
export interface PatchTransformParams {
  readonly matrix: "data" | "kernel" | "inverse";
  /** Down and across. */
  readonly filters: readonly StridedFilter[];
  readonly store: StoreParams;
}

const derived = /* @__PURE__ */ new Map<string, WinogradMatrices>();

function matrices({ matrix, filters }: PatchTransformParams): Matrix[] {
  return filters.map((filter) => {
    const key = `${filter.outputs} ${filter.taps} ${filter.stride}`;
    const all = derived.get(key) ?? stridedMatrices(filter);
    derived.set(key, all);
    return all[matrix];
  });
}

/** The axes of the patches, and that of the channels. Patch axes that carry on from the channels join them. */
function patchAxes(cursor: Cursor, store: StoreParams, count: number): { patches: Axis[]; channel: Axis } {
  const axis = (a: number): Axis => cursor.axis({ ...storePositions(store, a), input: a });
  const [patches, channel] = [indices(count).map(axis), axis(-1)];
  if (channel.count === 1) return { patches: mergeAxes(patches), channel };
  const merged = mergeAxes([...patches, channel]);
  return { patches: merged.slice(0, -1), channel: merged[merged.length - 1] };
}

/**
 * Any of Winograd's three transforms, for many patches and channels:
 *
 *     output[p…, i, j, c] = store(Σ down[i][y] · input[p…, y, x, c] · across[j][x])
 *
 * The output may have fewer rows or columns than the matrices give, as at the edge of a picture. `scratch`, of shape
 * `[i, x, some channels]`, holds a patch between the two passes; each pass streams along the channels.
 * @internal
 */
export const patchTransformCodelet: Codelet<PatchTransformParams> = /* @__PURE__ */ defineCodelet<PatchTransformParams>(
  {
    name: "WinogradTransform",
    fields: ({ store }) => ({
      input: { access: "read" },
      scratch: { access: "write", rank: 3 },
      ...storeFields(store),
    }),
    check({ params, fields }) {
      const [down, across] = matrices(params);
      const { input, output, scratch } = fields;
      const [height, width, channels] = output.shape.slice(-3);
      const needed = [...output.shape.slice(0, -3), down[0].length, across[0].length, channels];
      if (`${input.shape}` !== `${needed}`) return `the input has shape [${input.shape}], but needs [${needed}]`;
      if (height > down.length || width > across.length) return `a patch of ${height}×${width} outputs is too large`;
      if (scratch.shape[0] < height || scratch.shape[1] < across[0].length || scratch.shape[2] < 1) {
        return `the scratch has shape [${scratch.shape}], but needs at least [${height},${across[0].length},1]`;
      }
      return storeFault(params.store, fields);
    },
    kernel(k, { params, fields }) {
      const { store } = params;
      const cursor = new Cursor(k, fields);
      const { at } = cursor;
      const [down, across] = matrices(params).map((matrix, axis) => matrix.slice(0, fields.output.shape.at(axis - 3)));
      const { patches, channel } = patchAxes(cursor, store, fields.output.shape.length - 3);
      const inputRow = cursor.axis({ input: -3 });
      const inputColumn = cursor.axis({ input: -2, scratch: 1 });
      const outputRow = cursor.axis({ ...storePositions(store, -3), scratch: 0 });
      const outputColumn = cursor.axis(storePositions(store, -2));
      const storeVector = vectorStore(cursor, store, fields);

      const firstPass = (lanes: number): void => {
        const values = down[0].map((_, y) => k.load(at.input, y * strideOf(inputRow, "input"), lanes));
        emitLinearMap(k, down, values, (i, v) => k.store(at.scratch, i * strideOf(outputRow, "scratch"), v, lanes));
      };
      const secondPass = (lanes: number): void => {
        const values = across[0].map((_, x) => k.load(at.scratch, x * strideOf(inputColumn, "scratch"), lanes));
        emitLinearMap(k, across, values, (j, v) => storeVector(v, [[outputColumn, j]], lanes));
      };

      const onlyPass = (matrix: Matrix, from: Axis, to: Axis) => (lanes: number) => {
        const values = matrix[0].map((_, i) => k.load(at.input, i * strideOf(from, "input"), lanes));
        emitLinearMap(k, matrix, values, (i, v) => storeVector(v, [[to, i]], lanes));
      };

      // A picture's rows are too many streams for the hardware to follow, so each line asks for the next patch's.
      const fetchAhead = (points: Axis): void => {
        const next = patches.at(-1);
        if (!next) return;
        for (const name of Object.keys(points.strides).filter((field) => strideOf(next, field) !== 0)) {
          for (const i of indices(points.count))
            k.prefetch(at[name], i * strideOf(points, name) + strideOf(next, name));
        }
      };
      const sweep = ({ strides }: Axis, count: number, pass: (lanes: number) => void, picture?: Axis): void => {
        const along = { count, strides: { ...strides, scratch: 1 } };
        cursor.blocks(along, Math.min(2 * k.lanes, LINE_ELEMS), (elems) => {
          if (picture) fetchAhead(picture);
          const vectors = vectorLanes(elems, k.lanes).map((size) => ({ size, times: 1 }));
          cursor.walk(along, vectors, pass);
        });
      };
      const [reading, writing] = [cursor.axis({ input: -1 }), cursor.axis(storePositions(store, -1))];
      const [source, result] = params.matrix === "inverse" ? [undefined, outputColumn] : [inputRow, undefined];
      const [flat, thin] = params.filters.map(({ outputs, taps }) => outputs * taps === 1);
      if (flat || thin) {
        const pass = flat ? onlyPass(across, inputColumn, outputColumn) : onlyPass(down, inputRow, outputRow);
        cursor.nest(patches, () => cursor.blocks(channel, k.lanes, pass));
        return;
      }
      cursor.nest(patches, () =>
        cursor.blocks(channel, fields.scratch.shape[2], (channels) => {
          cursor.nest([inputColumn], () => sweep(reading, channels, firstPass, source));
          cursor.nest([outputRow], () => sweep(writing, channels, secondPass, result));
        }),
      );
    },
  },
);
