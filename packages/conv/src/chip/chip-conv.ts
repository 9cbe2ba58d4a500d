import type { Graph } from "@tileconv/graph";
import {
  type AppliedStep,
  type ChipPlan,
  type ConvSlice,
  type FullConvOptions,
  type FullConvParams,
  type IndexRange,
  iteratePartitionParallel,
  type SubConvolution,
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
  /** Its batch and field dimensions. The counts of groups and channels may be another part's. */
  readonly geometry: FullConvParams;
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
  // Parts that differ only in their groups and channels have the same geometry.
  const geometries = new Map<string, SubConvolution>();
  return Array.from(iteratePartitionParallel(params, plan.partition), ({ index, slice }) => {
    const key = `${slice.batch[1] - slice.batch[0]} ${index.field} ${index.kernel}`;
    const sub = geometries.get(key) ?? subConvolution(params, slice);
    geometries.set(key, sub);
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
      geometry: sub.params,
      reads: empty ? undefined : reads,
    };
  });
}

/** Creating each operand and convolving them all need the same parts, so a graph keeps the last that it asked for. */
const lastParts = /* @__PURE__ */ new WeakMap<Graph, { key: string; parts: Part[] }>();

function recentParts(graph: Graph, params: FullConvParams, plan: ChipPlan): Part[] {
  const key = JSON.stringify([params, plan]);
  const last = lastParts.get(graph);
  const parts = last?.key === key ? last.parts : partsOf(params, plan, graph.tiles);
  lastParts.set(graph, { key, parts });
  return parts;
}

export function chipConv(
  given: Pick<ChipConv, "graph" | "chip" | "name" | "plan" | "options">,
  params: FullConvParams,
): ChipConv {
  const { plan, graph } = given;
  const steps = transformSteps(params, plan);
  const stepParams = serialStepParams(steps[steps.length - 1].after, plan.partition);
  const serialSteps = plan.partition.inChanSplit.serial * plan.partition.outChanSplit.serial;
  return { ...given, steps, stepParams, serialSteps, parts: recentParts(graph, stepParams, plan) };
}
