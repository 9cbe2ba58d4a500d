import { mapCodelet } from "@tileconv/codelets";
import { execute, type Program, product, repeat, sequence, type Tensor } from "@tileconv/graph";
import { type HostPhase, type HostPlan, patchAxis } from "@tileconv/planner";
import { type Block, depthwiseBlock, directBlock, emptySums, type Layer, mapStored } from "./blocks.js";
import { type Cut, inSteps, take, tileCuts } from "./cuts.js";
import { type Builder, pick } from "./operands.js";
import { fedBySource } from "./separable.js";
import { alone, inSeries, type PhaseSeries, perPhase } from "./series.js";
import { cutPacked, cutShare, cutStored, cutWeights, inLoopOrder, type Share, workAxes } from "./share.js";
import { inOrderOfUse, type PreparedWeights, packsByPanel, packWeights, winogradWeights } from "./weights.js";
import { outputWindows, phaseInput } from "./windows.js";
import { winogradStep } from "./winograd.js";

/** Up to this many phases each get vertices of their own, as they always do with Winograd. More are run as loops. */
const MAX_LONE_PHASES = 64;

/** The direct method on weights that are only a view, after packing them for this thread. */
function packedBlock(builder: Builder, plan: HostPlan, block: Block): Program {
  const [{ graph, name }, { tile, weights: from }] = [builder, block];
  const weights = graph.addVariable({ name: `${name}/packed weights`, shape: from.shape });
  const packing = graph.addComputeSet(`${name}/pack weights`, { copies: true });
  const params = { expression: { op: "operand", index: 0 }, operands: 1 } as const;
  graph.addVertex(packing, { codelet: mapCodelet, tile, params, fields: { in0: from, out: weights } });
  return sequence([execute(packing), directBlock(builder, plan, { ...block, weights })]);
}

/**
 * The direct method as a loop whose trips idle threads can take over: the plan's `stepPieces`, or the panels of weights
 * that are yet to be packed.
 */
function directStep(builder: Builder, plan: HostPlan, block: Block, packs = false): Program {
  const { stepPieces = 1 } = plan;
  if (stepPieces === 1 && !packs) return directBlock(builder, plan, block);
  const axes = workAxes(block.stored.output, plan);
  const pieces = axes[0].size > 1 ? [stepPieces, 1] : [1, stepPieces];
  const [steps, sums] = packs ? [block.weights.shape.slice(0, 2), packedBlock] : [pieces, directBlock];
  return inSteps({ axes: axes.slice(0, 2), steps, independent: true }, (cuts) => {
    const [windows, weights] = [take(block.windows, 0, cuts[0]), cutPacked(block.weights, plan, cuts)];
    return sums(builder, plan, { ...block, windows, weights, stored: cutStored(block, axes, cuts) });
  });
}

/**
 * The plan's choices are for its full steps. A shorter one runs before them, too early to be taken over, so it is not
 * cut into pieces. If it cannot fill a block along `rowAxis`, it takes the innermost axis.
 */
function fitted(step: Share, [, , ...positions]: readonly Cut[]): Share {
  if (positions.every(({ first }) => first === 0)) return step;
  const { rowAxis = 0, stepPieces, ...plan } = step.plan;
  const tooShort = positions[rowAxis].first > 0 && step.stored.output.shape[1 + rowAxis] < plan.block.rows;
  return { ...step, plan: tooShort ? plan : { ...plan, rowAxis } };
}

/** One thread's share, in the plan's steps. */
function addShare(builder: Builder, tile: number, share: Share, weights: PreparedWeights): Program {
  const { plan, store } = share;
  const axes = workAxes(share.stored.output, plan, share.axes);
  return inSteps({ axes, steps: inLoopOrder(plan.serial, plan), independent: true }, (cuts) => {
    const step = fitted(cutShare(share, cuts), cuts);
    const { packed, transformed, bounds } = cutWeights(weights, plan, cuts);
    const { input, phases, stored, source } = step;
    const inLoop = cuts.some(({ loop }) => loop);
    if (transformed) return winogradStep(builder, step, { tile, packed, transformed, bounds, inLoop });
    const block = { tile, windows: outputWindows(input, phases), weights: packed, stored, store, source };
    return fedBySource(block, (fed) =>
      plan.method === "depthwise"
        ? depthwiseBlock(builder, step.plan, fed)
        : directStep(builder, step.plan, fed, weights.isView),
    );
  });
}

/** Stores the outputs of series that meet no tap, in one vertex for each thread. */
function addFill(builder: Builder, layer: Layer, series: readonly PhaseSeries[]): Program {
  const { plan, store } = layer;
  // The phases of a series become an axis inside that of its outputs, as they are in memory.
  const inAll = (tensor: Tensor): Tensor =>
    series.reduceRight(
      (view, { outputs, steps, loop }, d) =>
        loop.count === 1
          ? pick(view, 2 + d, outputs)
          : perPhase(view, 2 + d, outputs, steps.outputs, loop).moveAxis(2 + d, 3 + d),
      tensor,
    );
  const stored = mapStored(layer, inAll);
  const field = plan.partition.field.flatMap((split, d) => (series[d].loop.count === 1 ? [split] : [split, 1]));
  const work = workAxes(stored.output, plan);
  const cut = (part: readonly Cut[]) => ({ store, stored: cutStored({ stored, store }, work, part) });
  const parts = tileCuts(work, inLoopOrder({ ...plan.partition, field }, plan));
  return sequence(parts.map((part, tile) => emptySums(builder, tile, cut(part))));
}

/** The taps of `[groups, taps…, …]` that series meet, after an axis for the phases of each that has several. */
function seriesTaps(weights: Tensor, series: readonly PhaseSeries[]): Tensor {
  return series.reduceRight((view, { taps, steps, loop }, d) => {
    const axis = 1 + d + view.rank - weights.rank;
    return loop.count === 1 ? pick(view, axis, taps) : perPhase(view, axis, taps, steps.taps, loop).moveAxis(axis, 1);
  }, weights);
}

/** The sums of one series of each dimension. `prepared` keeps weights for other threads and series that use the same. */
function addSeries(
  builder: Builder,
  layer: Layer,
  phases: readonly PhaseSeries[],
  prepared: Map<string, PreparedWeights>,
): Program {
  const { plan, store, source } = layer;
  const loops = phases.map(({ loop }) => loop).filter(({ count }) => count > 1);
  const inPhase = (tensor: Tensor): Tensor =>
    phases.reduce(
      (view, { outputs, steps, loop }, d) =>
        loop.count === 1
          ? pick(view, 2 + d, outputs)
          : perPhase(view, 2 + d, outputs, steps.outputs, loop).at(loop, 2 + d),
      tensor,
    );
  const stored = mapStored(layer, inPhase);
  const axes = phases.map((phase, d) => patchAxis(phase, plan.patch[d]));
  const parts = tileCuts(workAxes(stored.output, plan, axes), inLoopOrder(plan.partition, plan));
  const patched = axes.some(({ runOutputs }) => runOutputs > 1);
  // Panels lie end to end, so threads share one packing, and so do shapes that are split in other ways.
  const packedWhole = plan.method === "direct" && plan.vectorsAlong === "outChannels" && loops.length === 0;
  const weightsOf = ([groups, channels]: readonly Cut[], tile: number): PreparedWeights => {
    const taps = phases.map(({ taps, steps, loop }) => [taps, steps.taps, loop.count]);
    const key = JSON.stringify(packedWhole ? taps : [taps, groups, channels, axes]);
    let made = prepared.get(key);
    if (!made) {
      const used = seriesTaps(packedWhole ? layer.weights : take(layer.weights, 0, groups), phases);
      const own = packedWhole ? used : take(used, used.rank - 1, channels, plan.block.channels);
      made = patched
        ? winogradWeights(builder, own, { plan, axes, tile })
        : packedWhole && packsByPanel(builder, own, plan)
          ? { packed: inOrderOfUse(own, plan), isView: true }
          : { packed: packWeights(builder, own, plan) };
      prepared.set(key, made);
    }
    if (packedWhole) return { ...made, packed: cutPacked(made.packed, plan, [groups, channels]) };
    const firstTapAxis = plan.method === "depthwise" ? 0 : 2;
    return { ...made, packed: loops.reduce((view, loop) => view.at(loop, firstTapAxis), made.packed) };
  };
  const input = phaseInput(layer, phases);
  const whole = { plan, phases, axes, input, stored, store, source };
  return sequence(
    parts.map((part, tile) =>
      loops.reduceRight<Program>(
        (body, loop) => repeat(loop, body),
        addShare(builder, tile, cutShare(whole, part), weightsOf(part, tile)),
      ),
    ),
  );
}

/** Builds the sums of a layer, series by series, thread by thread and step by step. */
export function addSums(builder: Builder, layer: Layer): Program {
  const { plan, dimensions, stored, weights } = layer;
  const many = plan.method !== "winograd" && product(dimensions.map(({ phases }) => phases.length)) > MAX_LONE_PHASES;
  const meetsNoTap = ({ taps }: HostPhase): boolean => taps.count === 0;
  const combinations = dimensions.reduce<PhaseSeries[][]>(
    (all, { phases }, d) => {
      const series = many ? inSeries(phases) : phases.map(alone);
      return all.flatMap((outer) => {
        // Where one dimension meets no taps every sum is empty, so the dimensions inside it stay whole.
        const empty = outer.find(meetsNoTap);
        const outputs = { first: 0, step: 1, count: stored.output.shape[2 + d] };
        return empty ? [[...outer, alone({ ...empty, outputs })]] : series.map((one) => [...outer, one]);
      });
    },
    [[]],
  );
  const prepared = new Map<string, PreparedWeights>();
  return sequence(
    combinations.map((series) => {
      if (weights.elements === 0 || series.some(meetsNoTap)) return addFill(builder, layer, series);
      const withOwnLoops = series.map((one) => ({ ...one, loop: { ...one.loop } }));
      return addSeries(builder, layer, withOwnLoops, prepared);
    }),
  );
}
