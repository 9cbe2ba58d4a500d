import type { HostTarget } from "@tileconv/target";
import { ceilDiv, product } from "../integers.js";
import type { FullConvParams } from "../params.js";
import { hostDimensions, patchOf } from "./phases.js";
import type { HostSchedule } from "./plan.js";

/** What is planned for. */
export interface HostProblem {
  readonly params: FullConvParams;
  readonly target: HostTarget;
  /** Otherwise every run packs and transforms them. */
  readonly constantWeights: boolean;
}

/** A problem as one method sees it. Phases differ little in size, so the largest stands for all. */
export interface Workload {
  readonly groups: number;
  readonly batch: number;
  readonly inChannels: number;
  readonly outChannels: number;
  /** For each dimension: its patches (or outputs), the outputs of a patch, its taps, and the inputs between outputs. */
  readonly field: readonly { patches: number; patch: number; taps: number; stride: number; dilation: number }[];
  /** The work of all phases over that of the largest. */
  readonly phases: number;
}

export function workloadOf(
  params: FullConvParams,
  { method, patch }: Pick<HostSchedule, "method" | "patch">,
): Workload {
  const dimensions = hostDimensions(params, patch).map(({ phases }, d) => {
    const sized = phases.map((phase) => {
      const size = patchOf(phase, patch[d]);
      const patches = ceilDiv(phase.outputs.count, size);
      const { taps, inputStride: stride, inputDilation: dilation } = phase;
      return { patches, patch: size, taps: taps.count, stride, dilation, work: patches * (size + taps.count - 1) };
    });
    const none = { patches: 1, patch: 1, taps: 1, stride: 1, dilation: 1, work: 0 };
    const largest = sized.reduce((a, b) => (b.work > a.work ? b : a), none);
    return { ...largest, phases: sized.reduce((sum, { work }) => sum + work, 0) / Math.max(1, largest.work) };
  });
  const some = (count: number): number => Math.max(1, count);
  // With a channel multiplier, the depthwise method repeats each input channel and so makes more groups.
  const depthwise = method === "depthwise";
  return {
    groups: some(depthwise ? params.groups * params.outChannels : params.groups),
    batch: some(params.batchSize),
    inChannels: some(params.inChannels),
    outChannels: some(depthwise ? 1 : params.outChannels),
    field: dimensions,
    phases: product(dimensions.map(({ phases }) => phases)),
  };
}
