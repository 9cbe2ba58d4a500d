import { type Program, product, sequence, type Tensor } from "@tileconv/graph";
import { type HostPhase, type PatchAxis, patchAxis } from "@tileconv/planner";
import { hostWinogradBlock } from "@tileconv/winograd";
import { type Block, blockShape, depthwiseBlock, directBlock, emptySums, type Layer, mapStored } from "./blocks.js";
import { cutBlock, cutOutput, cutPackedWeights, inLoopOrder, workAxes } from "./cut-block.js";
import { type Cut, inSteps, take, tileCuts } from "./cuts.js";
import { type Builder, pick } from "./operands.js";
import { fedBySource } from "./separable.js";
import { finerSteps, worthSharingRows } from "./sharing.js";
import { packWeights, usedTaps } from "./weights.js";
import { outputWindows, patchWindows } from "./windows.js";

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
      if (!windows) {
        return emptySums(this.#builder, tile, {
          store,
          stored: mapStored({ stored, store }, (tensor) => cutOutput(tensor, axes, part)),
        });
      }
      const weights = this.#weights(phases, part, winograd);
      const share = cutBlock({ tile, windows, weights, stored, store, source: layer.source }, plan, axes, part);
      return this.#inSteps(share, patch, inLoopOrder(plan.serial, plan), (block, trips) =>
        winograd ? this.#winograd(block, winograd, trips) : fedBySource(block, (fed) => this.#plain(fed, patch, trips)),
      );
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
      const weights = cutPackedWeights(whole.weights, plan, cuts, product(patch) > 1);
      return body(cutBlock({ ...whole, weights }, plan, axes, cuts), product(cuts.map(({ loop }) => loop?.count ?? 1)));
    });
  }

  #winograd(block: Block, axes: readonly PatchAxis[], trips: number): Program {
    const [{ graph, name }, { plan }] = [this.#builder, this.#layer];
    const rowByRow = trips === 1 && worthSharingRows(plan, block, axes);
    return hostWinogradBlock(graph, { ...block, ...blockShape(this.#builder, plan), name, axes, rowByRow });
  }

  #plain(block: Block, patch: readonly number[], trips: number): Program {
    const [builder, { plan }] = [this.#builder, this.#layer];
    if (plan.method === "depthwise") return depthwiseBlock(builder, plan, block);
    const pieces = finerSteps(plan, block, trips);
    if (pieces === 1) return directBlock(builder, plan, block);
    const byChannel = block.stored.output.shape[0] > 1 ? [pieces, 1] : [1, pieces];
    return this.#inSteps(block, patch, [...byChannel, 1, ...patch], (piece) => directBlock(builder, plan, piece));
  }

  /** Each thread's channels are packed apart, so that it reads its weights from end to end. */
  #weights(phases: readonly HostPhase[], [groups, channels]: readonly Cut[], axes?: readonly PatchAxis[]): Tensor {
    const { weights, plan } = this.#layer;
    const key = JSON.stringify([phases.map(({ taps }) => taps), groups, channels, axes]);
    let packed = this.#packed.get(key);
    if (!packed) {
      const used = usedTaps(take(weights, 0, groups), phases);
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
