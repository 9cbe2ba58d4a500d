import { measureWeights, type WeightBounds } from "@tileconv/codelets";
import { copy, type Program, sequence, type Tensor } from "@tileconv/graph";
import type { HostPhase, HostPlan, PatchAxis } from "@tileconv/planner";
import { isInteger, product } from "@tileconv/target";
import { hostWinogradWeights } from "@tileconv/winograd";
import { type Builder, pick } from "./operands.js";

/** The taps of `[groups, taps…, …]` that a phase meets. */
export function usedTaps(weights: Tensor, phases: readonly HostPhase[]): Tensor {
  return phases.reduce((view, { taps }, d) => pick(view, 1 + d, taps), weights);
}

/** `[groups, taps…, inChannels, outChannels]` in the order that the plan's kernel reads. */
export function inOrderOfUse(weights: Tensor, { vectorsAlong, block }: HostPlan, termsPerLane = 1): Tensor {
  const last = weights.rank - 1;
  if (vectorsAlong === "groups") return weights.index(0, 0).index(last - 2, 0);
  if (vectorsAlong === "inChannels") return weights.moveAxis(last, 1);
  const panels = Math.ceil(weights.shape[last] / block.channels);
  const inPanels = weights
    .pad(last, 0, panels * block.channels - weights.shape[last])
    .unflatten(last, [panels, block.channels])
    .moveAxis(last, 1);
  return termsPerLane > 1
    ? inPanels.unflatten(last, [weights.shape[last - 1] / termsPerLane, termsPerLane]).moveAxis(last + 1, last + 2)
    : inPanels;
}

/** Runs a program that prepares weights: once and for all if they are constant. */
function schedule({ graph, before }: Builder, weights: Tensor, program: Program): void {
  if (weights.isConstant) graph.addSetup(program);
  else before.push(program);
}

function pack({ graph, name, termsPerLane }: Builder, weights: Tensor, plan: HostPlan, constant: boolean) {
  const from = inOrderOfUse(weights, plan, termsPerLane);
  const { shape, type, quarter } = from;
  const lifetime = constant ? "constant" : "temporary";
  const packed = graph.addVariable({ name: `${name}/packed weights`, shape, type, quarter, lifetime });
  return { packed, program: copy({ name: `${name}/pack weights`, from, to: packed }) };
}

/** Packs `[groups, taps…, inChannels, outChannels]` for a direct or depthwise kernel. */
export function packWeights(builder: Builder, weights: Tensor, plan: HostPlan): Tensor {
  const { vectorsAlong, block } = plan;
  const layout =
    vectorsAlong === "outChannels" ? `panels of ${block.channels} by ${builder.termsPerLane}` : vectorsAlong;
  return builder.graph.sharedFrom(weights, layout, () => {
    const { packed, program } = pack(builder, weights, plan, weights.isConstant);
    schedule(builder, weights, program);
    return isInteger(packed.type) && vectorsAlong === "outChannels" ? packed.flatten(packed.rank - 2) : packed;
  });
}

/**
 * Whether weights that change are better packed panel by panel, in the cache of the thread that uses them. All at once,
 * they would be written to memory and read again. That is so if they are large, and each panel is used in one step.
 */
export function packsByPanel({ graph }: Builder, weights: Tensor, { partition, serial, block }: HostPlan): boolean {
  const positionSteps = [partition, serial].flatMap(({ batch, field }) => [batch, ...field]);
  return (
    !weights.isConstant &&
    weights.type === "float" &&
    weights.strided() !== undefined &&
    weights.shape[weights.rank - 1] % block.channels === 0 &&
    weights.elements * Float32Array.BYTES_PER_ELEMENT > graph.target.tileMemoryBytes &&
    product(positionSteps) === 1
  );
}

/** A thread's weights, in each form that its kernels read. */
export interface PreparedWeights {
  /** For the direct or depthwise kernel. With Winograd it serves to redo the patches that fail their check. */
  readonly packed: Tensor;
  /** `packed` is only a view in that order, and each panel is to be packed just before it is used. */
  readonly isView?: boolean;
  readonly transformed?: Tensor;
  /** Present if Winograd's patches are checked. */
  readonly bounds?: WeightBounds;
}

/** Transforms `[groups, taps…, inChannels, outChannels]`. `tile` is a thread that will use them. */
export function winogradWeights(
  builder: Builder,
  weights: Tensor,
  { plan, axes, tile }: { plan: HostPlan; axes: readonly PatchAxis[]; tile: number },
): PreparedWeights {
  const { graph, name } = builder;
  const constant = weights.isConstant;
  // Kept weights get a setup of their own, so that the originals need not be held beside the transform.
  const kept = plan.unchecked ? undefined : packWeights(builder, weights, plan);
  const transformed = graph.sharedFrom(kept ?? weights, JSON.stringify([plan.block.channels, axes]), () => {
    const { packed, program } = kept ? { packed: kept, program: sequence([]) } : pack(builder, weights, plan, false);
    const transform = hostWinogradWeights(graph, { name, packed, constant, axes });
    schedule(builder, weights, sequence([program, transform.program]));
    return { packed, transformed: transform.transformed };
  });
  if (!kept) return transformed;
  const bounds = graph.sharedFrom(kept, "bounds", () => {
    const measured = measureWeights(graph, { name, tile, type: "float", weights: kept.flatten(2, kept.rank - 2) });
    schedule(builder, weights, measured.program);
    return measured.bounds;
  });
  return { ...transformed, packed: kept, bounds };
}
