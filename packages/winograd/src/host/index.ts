import { directCodelet, type PatchTransformParams, patchTransformCodelet, type StoreParams } from "@tileconv/codelets";
import { execute, type Graph, type Program, product, sequence, type Tensor } from "@tileconv/graph";

const LINE_ELEMS = 16;
/** The channels that go through both passes of a transform together: 64 points of them fill half an L1 cache. */
const CHUNK_CHANNELS = 64;
const AS_IS: StoreParams = { expression: { op: "operand", index: 0 }, operands: 0 };

/** F(patch, taps) down and across. */
export interface HostWinogradShape {
  readonly patch: readonly number[];
  readonly taps: readonly number[];
}

/** Rows an odd number of cache lines apart fall into different sets of the cache. */
function spacedRows(graph: Graph, name: string, rows: number, elements: number): Tensor {
  const lines = Math.ceil(elements / LINE_ELEMS);
  return graph.addVariable({ name, shape: [rows, (lines | 1) * LINE_ELEMS] });
}

function transformScratch(graph: Graph, name: string, [down, across]: readonly number[], channels: number): Tensor {
  const chunk = Math.min(CHUNK_CHANNELS, Math.ceil(channels / LINE_ELEMS) * LINE_ELEMS);
  return spacedRows(graph, `${name}/patch`, down, across * chunk)
    .slice(1, 0, across * chunk)
    .unflatten(1, [across, chunk]);
}

function transform(
  graph: Graph,
  args: { name: string; tile: number; params: PatchTransformParams; fields: Record<string, Tensor> },
): Program {
  const computeSet = graph.addComputeSet(args.name);
  graph.addVertex(computeSet, { ...args, codelet: patchTransformCodelet });
  return execute(computeSet);
}

const pointsOf = ({ patch, taps }: HostWinogradShape): number[] => patch.map((size, d) => size + taps[d] - 1);

/**
 * The kernel transform on the host. Takes weights packed as `[groups, panels, down, across, inChannels, panel]`, and
 * gives them as `[down, across, groups, panels, inChannels, panel]` in points: a constant, if they are one.
 * @internal
 */
export function hostWinogradWeights(
  graph: Graph,
  args: HostWinogradShape & { name: string; packed: Tensor; constant: boolean },
): { transformed: Tensor; program: Program } {
  const { name, packed, patch, taps, constant } = args;
  const input = packed.moveAxis(4, 2);
  const [groups, panels, inChannels] = input.shape;
  const panel = input.shape[5];
  const transformed = graph.addVariable({
    name: `${name}/transformed weights`,
    shape: [...pointsOf(args), groups, panels, inChannels, panel],
    lifetime: constant ? "constant" : "temporary",
  });
  const output = transformed.transpose([2, 3, 4, 0, 1, 5]);
  const share = Math.max(LINE_ELEMS, Math.ceil(inChannels / graph.tiles));
  const steps = Array.from({ length: Math.ceil(inChannels / share) }, (_, tile) => {
    const part = (tensor: Tensor): Tensor => tensor.slice(2, tile * share, Math.min(inChannels, (tile + 1) * share));
    const scratch = transformScratch(graph, name, pointsOf(args), panel);
    const fields = { input: part(input), output: part(output), scratch };
    const params = { matrix: "kernel", outputs: patch, taps, store: AS_IS } as const;
    return transform(graph, { name: `${name}/kernel transform`, tile, params, fields });
  });
  return { transformed, program: sequence(steps) };
}

/** What one thread computes in one go. */
export interface HostWinogradBlock extends HostWinogradShape {
  readonly name: string;
  readonly tile: number;
  /** `[groups, batch, patches down, patches across, points down, points across, inChannels]` */
  readonly windows: Tensor;
  /** From `hostWinogradWeights`. */
  readonly weights: Tensor;
  /** The output and the store's operands, each `[groups, batch, down, across, outChannels]`. */
  readonly stored: Readonly<Record<string, Tensor>>;
  readonly store: StoreParams;
  readonly rows: number;
  readonly vectors: number;
}

/** Whole patches along an axis, then the one that hangs over the edge. */
function patchRuns(outputs: number, patch: number): { first: number; patches: number; size: number }[] {
  const whole = Math.floor(outputs / patch);
  return [
    { first: 0, patches: whole, size: patch },
    { first: whole, patches: 1, size: outputs % patch },
  ].filter(({ patches, size }) => patches * size > 0);
}

/**
 * Winograd's data transform, products and inverse transform for a few patches, with everything between them in cache.
 * The products of each point overwrite the transformed data of the point before, which halves the space.
 * @internal
 */
export function hostWinogradBlock(graph: Graph, block: HostWinogradBlock): Program {
  const { name, tile, windows, weights, stored, store, patch, taps, rows, vectors } = block;
  const patches = windows.shape.slice(0, 4);
  const points = pointsOf(block);
  const [inChannels, outChannels] = [windows.shape[6], stored.output.shape[4]];
  const widest = Math.max(inChannels, outChannels);
  const planes = spacedRows(graph, `${name}/points`, product(points) + 1, product(patches) * widest);
  const byPoint = (firstPlane: number, channels: number): Tensor =>
    planes
      .crop([firstPlane, 0], [firstPlane + product(points), product(patches) * channels])
      .reshape([...points, ...patches, channels]);
  const byPatch = (tensor: Tensor): Tensor => tensor.transpose([2, 3, 4, 5, 0, 1, 6]);
  const [data, sums] = [byPoint(1, inChannels), byPoint(0, outChannels)];
  const scratch = transformScratch(graph, name, points, widest);

  const forward = transform(graph, {
    name: `${name}/data transform`,
    tile,
    params: { matrix: "data", outputs: patch, taps, store: AS_IS },
    fields: { input: windows, output: byPatch(data), scratch },
  });

  const products = graph.addComputeSet(`${name}/products`);
  graph.addVertex(products, {
    codelet: directCodelet,
    tile,
    params: { groupAxes: 3, rows, vectors, panelChannels: weights.shape[5], store: AS_IS },
    fields: { input: data, weights, output: sums },
  });

  const [downRuns, acrossRuns] = patch.map((size, d) => patchRuns(stored.output.shape[2 + d], size));
  const inverses = downRuns.flatMap((down) =>
    acrossRuns.map((across) => {
      const fields: Record<string, Tensor> = { scratch, input: byPatch(sums) };
      for (const [field, tensor] of Object.entries(stored)) fields[field] = tensor;
      for (const [d, { first, patches, size }] of [[1, across] as const, [0, down] as const]) {
        fields.input = fields.input.slice(2 + d, first, first + patches);
        for (const field in stored) {
          const begin = first * patch[d];
          fields[field] = fields[field].slice(2 + d, begin, begin + patches * size).unflatten(2 + d, [patches, size]);
        }
      }
      for (const field in stored) fields[field] = fields[field].moveAxis(4, 3);
      const params = { matrix: "inverse", outputs: patch, taps, store } as const;
      return transform(graph, { name: `${name}/inverse transform`, tile, params, fields });
    }),
  );
  return sequence([forward, execute(products), ...inverses]);
}
