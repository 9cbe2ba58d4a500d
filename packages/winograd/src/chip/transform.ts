import type { Codelet, ComputeSet, Tensor } from "@tileconv/graph";
import { POINTS, type Setting } from "./setting.js";
import { unitsOf } from "./views.js";
import { runs, sizeOf, type WorkTile, within } from "./work-tiles.js";

export interface Transform {
  readonly computeSet: ComputeSet;
  readonly codelet: Codelet<undefined>;
  readonly resultName: string;
  /** `[a][b][points or taps][channels]`. */
  readonly source: Tensor;
  readonly replicate: boolean;
  /** The part of the source, or of the result, that a work tile needs. */
  readonly partOf: (tensor: Tensor, work: WorkTile) => Tensor;
}

/** Adds the data or the kernel transform, in either form. Returns what each work tile is to read. */
export function addTransform({ graph }: Setting, tiles: readonly WorkTile[], transform: Transform): Tensor[] {
  const { computeSet, codelet, resultName: name, source, partOf } = transform;
  const { type } = source;
  if (transform.replicate) {
    return tiles.map((work) => {
      const { tile } = work;
      const part = partOf(source, work);
      const own = graph.addVariable({ name, type, shape: part.shape.with(2, POINTS), tile });
      graph.addVertex(computeSet, { codelet, tile, fields: { input: part.flatten(0, 2), output: own.flatten(0, 2) } });
      return own;
    });
  }
  const shared = graph.addVariable({ name, type, shape: source.shape.with(2, POINTS) });
  const [inputs, outputs] = [unitsOf(source), unitsOf(shared)];
  for (const [tile, run] of runs(inputs.shape[0], graph.tiles).entries()) {
    if (sizeOf(run) === 0) continue;
    const fields = { input: within(inputs, run), output: within(outputs, run) };
    graph.setTileMapping(fields.output, tile);
    graph.addVertex(computeSet, { codelet, tile, fields });
  }
  return tiles.map((work) => partOf(shared, work));
}
