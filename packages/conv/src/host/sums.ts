import { type Program, product, sequence, type Tensor } from "@tileconv/graph";
import {
  type HostDimension,
  type HostPhase,
  type HostPlan,
  type HostSplits,
  type PatchAxis,
  patchAxis,
} from "@tileconv/planner";
import { hostWinogradBlock } from "@tileconv/winograd";
import {
  type Block,
  blockShape,
  type Destination,
  depthwiseBlock,
  directBlock,
  emptySums,
  mapStored,
} from "./blocks.js";
import { type Cut, inSteps, take, tileCuts, type WorkAxis } from "./cuts.js";
import { type Builder, pick } from "./operands.js";
import { finerSteps, worthSharingRows } from "./sharing.js";
import { packWeights } from "./weights.js";
import { outputWindows, patchWindows } from "./windows.js";

/** A layer with its operands in place. Depthwise layers come as one group of many channels. */
export interface Layer extends Destination {
  readonly plan: HostPlan;
  readonly dimensions: readonly HostDimension[];
  /** `[groups, batch, field…, inChannels]`, with its border. */
  readonly input: Tensor;
  /** `[groups, taps…, inChannels, outChannels]` */
  readonly weights: Tensor;
}

/** The work of a phase has the axes `[groups, outChannels, batch, field…]`, in the order of its loops. */
function inLoopOrder(splits: HostSplits, { method }: HostPlan): number[] {
  const channels = method === "depthwise" ? [1, splits.groups] : [splits.groups, splits.outChannels];
  return [...channels, splits.batch, ...splits.field];
}

function workAxes(output: Tensor, plan: HostPlan, patch: readonly number[]): WorkAxis[] {
  const [groups, ...positions] = output.shape.slice(0, -1);
  const grains = [1, plan.block.channels, 1, ...patch];
  return [groups, output.shape[output.rank - 1], ...positions].map((size, a) => ({ size, grain: grains[a] }));
}

/** Cuts a tensor shaped like the output. */
function cutOutput(tensor: Tensor, axes: readonly WorkAxis[], cuts: readonly Cut[]): Tensor {
  const axisOf = (a: number): number => (a === 0 ? 0 : a === 1 ? tensor.rank - 1 : a - 1);
  return cuts.reduce((view, cut, a) => take(view, axisOf(a), cut, axes[a].grain), tensor);
}

function cutWindows(
  windows: Tensor,
  { method, block }: HostPlan,
  [groups, channels, ...positions]: readonly Cut[],
): Tensor {
  const placed = [groups, ...positions].reduce((view, cut, axis) => take(view, axis, cut), windows);
  return method === "depthwise" ? take(placed, placed.rank - 1, channels, block.channels) : placed;
}

function cutPackedWeights(
  packed: Tensor,
  plan: HostPlan,
  [groups, channels]: readonly Cut[],
  winograd: boolean,
): Tensor {
  if (plan.method === "depthwise") return take(packed, packed.rank - 1, channels, plan.block.channels);
  const first = winograd ? 2 : 0;
  const grain = plan.vectorsAlong === "inChannels" ? plan.block.channels : 1;
  return take(take(packed, first, groups), first + 1, channels, grain);
}

/** Builds the sums of a layer, phase by phase, thread by thread and step by step. */
class SumBuilder {
  readonly #builder: Builder;
  readonly #layer: Layer;
  readonly #packed = new Map<string, Tensor>();

  constructor(builder: Builder, layer: Layer) {
    this.#builder = builder;
    this.#layer = layer;
  }

  phase(phases: readonly HostPhase[]): Program {
    const layer = this.#layer;
    const { plan, store } = layer;
    const stored = mapStored(layer, (tensor) =>
      phases.reduce((view, { outputs }, d) => pick(view, 2 + d, outputs), tensor),
    );
    const empty = layer.weights.elements === 0 || phases.some(({ taps }) => taps.count === 0);
    const asked = phases.map((phase, d) => patchAxis(phase, empty ? 1 : plan.patch[d]));
    const patch = asked.map(({ outputs, grids }) => outputs * grids);
    const winograd = patch.some((size) => size > 1) ? asked : undefined;
    const axes = workAxes(stored.output, plan, patch);
    const windows = empty ? undefined : winograd ? patchWindows(layer, phases, winograd) : outputWindows(layer, phases);
    const tiles = tileCuts(axes, inLoopOrder(plan.partition, plan)).map((part, tile) => {
      const mine = { store, stored: mapStored({ stored, store }, (tensor) => cutOutput(tensor, axes, part)) };
      if (!windows) return emptySums(this.#builder, tile, mine);
      const weights = this.#weights(phases, part, winograd);
      const share = { ...mine, tile, windows: cutWindows(windows, plan, part), weights };
      return this.#inSteps(share, patch, inLoopOrder(plan.serial, plan), (block, trips) => {
        if (winograd) return this.#winograd(block, winograd, trips === 1 && worthSharingRows(plan, block, winograd));
        const finer = finerSteps(plan, block, trips);
        if (finer === 1) return this.#plain(block);
        const grouped = block.stored.output.shape[0] > 1;
        const steps = axes.map((_, a) => (a === (grouped ? 0 : 1) ? finer : 1));
        return this.#inSteps(block, patch, steps, (piece) => this.#plain(piece));
      });
    });
    return sequence(tiles);
  }

  /** `body` is given each step, and the trips of the loops around it. */
  #inSteps(
    whole: Block,
    patch: readonly number[],
    steps: readonly number[],
    body: (block: Block, trips: number) => Program,
  ): Program {
    const { plan } = this.#layer;
    const axes = workAxes(whole.stored.output, plan, patch);
    return inSteps({ axes, steps, independent: true }, (cuts) => {
      const block = {
        ...whole,
        windows: cutWindows(whole.windows, plan, cuts),
        weights: cutPackedWeights(whole.weights, plan, cuts, product(patch) > 1),
        stored: mapStored(whole, (tensor) => cutOutput(tensor, axes, cuts)),
      };
      return body(block, product(cuts.map(({ loop }) => loop?.count ?? 1)));
    });
  }

  #winograd(block: Block, axes: readonly PatchAxis[], rowByRow: boolean): Program {
    const { graph, name } = this.#builder;
    return hostWinogradBlock(graph, { ...block, ...blockShape(this.#builder, this.#layer.plan), name, axes, rowByRow });
  }

  #plain(block: Block): Program {
    const { plan } = this.#layer;
    return (plan.method === "depthwise" ? depthwiseBlock : directBlock)(this.#builder, plan, block);
  }

  /** Each thread's channels are packed apart, so that it reads its weights from end to end. */
  #weights(phases: readonly HostPhase[], [groups, channels]: readonly Cut[], axes?: readonly PatchAxis[]): Tensor {
    const { weights, plan } = this.#layer;
    const key = JSON.stringify([phases.map(({ taps }) => taps), groups, channels, axes]);
    let packed = this.#packed.get(key);
    if (!packed) {
      const used = phases.reduce((view, { taps }, d) => pick(view, 1 + d, taps), take(weights, 0, groups));
      packed = packWeights(this.#builder, take(used, used.rank - 1, channels, plan.block.channels), plan, axes);
      this.#packed.set(key, packed);
    }
    return packed;
  }
}

export function addSums(builder: Builder, layer: Layer): Program {
  const combinations = layer.dimensions.reduce<HostPhase[][]>(
    (all, { phases }, d) =>
      all.flatMap((outer) => {
        // Where one dimension meets no taps every sum is empty, so the dimensions inside it stay whole.
        const empty = outer.find(({ taps }) => taps.count === 0);
        const outputs = { first: 0, step: 1, count: layer.stored.output.shape[2 + d] };
        return empty ? [[...outer, { ...empty, outputs }]] : phases.map((phase) => [...outer, phase]);
      }),
    [[]],
  );
  const sums = new SumBuilder(builder, layer);
  return sequence(combinations.map((phases) => sums.phase(phases)));
}
