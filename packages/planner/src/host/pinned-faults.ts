import { ceilDiv, product } from "../integers.js";
import { patchFault } from "./patch-choices.js";
import { hostDimensions } from "./phases.js";
import { type HostPlan, threadsOf } from "./plan.js";
import { type HostProblem, workloadOf } from "./workload.js";

/** The lanes of all of AVX-512's registers, so that a plan made there runs anywhere. */
const MAX_SUMS = 512;
/** With vectors along the input, each sum takes a register to itself. */
const MAX_DOT_SUMS = 64;
/** An axis that ends with a shorter step doubles the kernels of those inside it. */
const MAX_PARTLY_SPLIT_AXES = 10;

/** Why a pinned plan cannot compute this convolution here, if it cannot. */
export function scheduleFault({ params, target }: HostProblem, plan: HostPlan): string | undefined {
  const { method, vectorsAlong, patch, partition, serial } = plan;
  const dimensions = hostDimensions(params);
  const rank = dimensions.length;
  if ([patch, partition.field, serial.field, serial.kernel].some((list) => list.length !== rank)) {
    return `its lists must have ${rank} entries, one for each dimension`;
  }
  const threads = threadsOf(partition);
  if (threads > target.tiles)
    return `it uses ${threads} threads, but there are ${target.tiles}: set threads or plan again`;
  const along = { direct: ["outChannels", "inChannels"], depthwise: ["groups"], winograd: ["outChannels"] }[method];
  if (!along.includes(vectorsAlong)) return `the ${method} method has vectors along ${along.join(" or ")}`;
  if (method !== "direct" && serial.inChannels * product(serial.kernel) > 1)
    return "only the direct method splits a sum";
  if (method === "winograd") return patchFault(dimensions, patch);
  if (product(patch) > 1) return "only Winograd has patches";
  return method === "depthwise" && params.inChannels !== 1
    ? "the depthwise method needs one input channel a group"
    : undefined;
}

/** Why a plan that suits the convolution would take too long to compile, if it would. */
export function sizeFault({ params, target }: HostProblem, plan: HostPlan): string | undefined {
  const { block, vectorsAlong, partition, serial } = plan;
  const most =
    vectorsAlong === "inChannels" ? MAX_DOT_SUMS : Math.max(MAX_SUMS, target.vectorLanes * target.vectorRegisters);
  if (block.rows * block.channels > most) {
    return `its block holds ${block.rows}×${block.channels} sums, and the limit is ${most}`;
  }
  const work = workloadOf(params, plan);
  const axes = [
    [ceilDiv(work.groups, partition.groups), serial.groups],
    [ceilDiv(work.outChannels, partition.outChannels), serial.outChannels],
    [ceilDiv(work.batch, partition.batch), serial.batch],
    [work.inChannels, serial.inChannels],
    ...work.field.map(({ patches }, d) => [ceilDiv(patches, partition.field[d]), serial.field[d]]),
    ...work.field.map(({ taps }, d) => [taps, serial.kernel[d]]),
  ];
  const partly = axes.filter(([size, steps]) => steps > 1 && steps < size).length;
  return partly > MAX_PARTLY_SPLIT_AXES
    ? `its serial steps cut ${partly} axes into pieces of several positions, and the limit is ${MAX_PARTLY_SPLIT_AXES}`
    : undefined;
}
