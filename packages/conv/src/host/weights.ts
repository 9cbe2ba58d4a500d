import { copy, type Program, sequence, type Tensor } from "@tileconv/graph";
import type { HostPhase, HostPlan, PatchAxis } from "@tileconv/planner";
import { hostWinogradWeights, inSegments } from "@tileconv/winograd";
import { type Builder, pick } from "./operands.js";

/** The taps of `[groups, taps…, …]` that a phase meets. */
export function usedTaps(weights: Tensor, phases: readonly HostPhase[]): Tensor {
  return phases.reduce((view, { taps }, d) => pick(view, 1 + d, taps), weights);
}

/** `[groups, taps…, inChannels, outChannels]` in the order that the plan's kernel reads. */
function inOrderOfUse(weights: Tensor, { vectorsAlong, block }: HostPlan): Tensor {
  const last = weights.rank - 1;
  if (vectorsAlong === "groups") return weights.index(0, 0).index(last - 2, 0);
  if (vectorsAlong === "inChannels") return weights.moveAxis(last, 1);
  const panels = Math.ceil(weights.shape[last] / block.channels);
  return weights
    .pad(last, 0, panels * block.channels - weights.shape[last])
    .unflatten(last, [panels, block.channels])
    .moveAxis(last, 1);
}

/** Packs, and for Winograd transforms, `[groups, taps…, inChannels, outChannels]`: once and for all if it is constant. */
export function packWeights(
  { graph, name, before }: Builder,
  weights: Tensor,
  plan: HostPlan,
  axes?: readonly PatchAxis[],
): Tensor {
  const constant = weights.isConstant;
  const schedule = (program: Program): void => {
    if (constant) graph.addSetup(program);
    else before.push(program);
  };
  const from = inOrderOfUse(axes ? inSegments(weights, axes) : weights, plan);
  const { shape, type, quarter } = from;
  const lifetime = constant && !axes ? "constant" : "temporary";
  const packed = graph.addVariable({ name: `${name}/packed weights`, shape, type, quarter, lifetime });
  const packing = copy({ name: `${name}/pack weights`, from, to: packed });
  if (!axes) {
    schedule(packing);
    return packed;
  }
  const { transformed, program } = hostWinogradWeights(graph, { name, packed, constant, axes });
  schedule(sequence([packing, program]));
  return transformed;
}
