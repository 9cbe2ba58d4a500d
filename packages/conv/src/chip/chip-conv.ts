import type { Graph } from "@tileconv/graph";
import {
  type AppliedStep,
  type ChipPlan,
  type ConvSlice,
  type FullConvOptions,
  type FullConvParams,
  type IndexRange,
  iteratePartitionParallel,
  serialStepParams,
  subConvolution,
  tileOfPart,
  transformSteps,
} from "@tileconv/planner";
import type { ChipTarget } from "@tileconv/target";
import type { Role } from "../layout.js";

/** One tile's share of one serial step. */
export interface Part {
  readonly tile: number;
  /** Which of the rows of partials that the reduction sums it writes. */
  readonly row: number;
  readonly slice: ConvSlice;
  readonly params: FullConvParams;
  /** What it reads of each grouped operand, a range for each axis but the last. Absent if nothing meets. */
  readonly reads?: Readonly<Record<Role, readonly IndexRange[]>>;
}

/** A convolution and its plan, worked out as far as can be without tensors. It is not a zero convolution. */
export interface ChipConv {
  readonly graph: Graph;
  readonly chip: ChipTarget;
  readonly name: string;
  readonly plan: ChipPlan;
  readonly options: FullConvOptions;
  readonly steps: readonly AppliedStep[];
  /** What one serial step computes, after the transforms. */
  readonly stepParams: FullConvParams;
  readonly serialSteps: number;
  readonly parts: readonly Part[];
  /** Whether the weights are a transposed view, so that rearranging them is what transposes them. */
  readonly transposesWeights?: boolean;
}

function partsOf(params: FullConvParams, plan: ChipPlan, tiles: number): Part[] {
  const inBlocks = ([begin, end]: IndexRange, block: number): IndexRange => [begin / block, end / block];
  return Array.from(iteratePartitionParallel(params, plan.partition), ({ index, slice }) => {
    const sub = subConvolution(params, slice);
    const groups = inBlocks(slice.groups, plan.convGroupsPerGroup);
    const inChannels = inBlocks(slice.inChannels, plan.inChansPerGroup);
    const reads = {
      input: [groups, inChannels, slice.batch, ...sub.inputField],
      weights: [groups, inBlocks(slice.outChannels, plan.partialChansPerGroup), inChannels, ...sub.kernelField],
    };
    const empty = [...reads.input, ...reads.weights].some(([begin, end]) => begin === end);
    return {
      tile: tileOfPart(index, plan, tiles),
      row: index.kernel.reduce((row, part, d) => row * plan.partition.kernelSplit[d] + part, index.inChannel),
      slice,
      params: sub.params,
      reads: empty ? undefined : reads,
    };
  });
}

export function chipConv(
  given: Pick<ChipConv, "graph" | "chip" | "name" | "plan" | "options">,
  params: FullConvParams,
): ChipConv {
  const { plan, graph } = given;
  const steps = transformSteps(params, plan);
  const stepParams = serialStepParams(steps[steps.length - 1].after, plan.partition);
  const serialSteps = plan.partition.inChanSplit.serial * plan.partition.outChanSplit.serial;
  return { ...given, steps, stepParams, serialSteps, parts: partsOf(stepParams, plan, graph.tiles) };
}
