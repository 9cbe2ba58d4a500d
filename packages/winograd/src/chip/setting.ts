import type { Graph } from "@tileconv/graph";
import {
  type ChipWinogradPlan,
  type ConvOptions,
  type ConvParams,
  canonicalize,
  type FullConvParams,
  outputShape,
  planChipWinograd,
  resolveParams,
} from "@tileconv/planner";
import type { ElementType } from "@tileconv/target";

export const POINTS = 16;
export const TAPS = 9;
/** Transforms are shared out in units of this many channels. */
export const UNIT_CHANS = 4;

/** Which convolution is meant, and how it is to run. */
export interface WinogradArgs {
  /** Two field dimensions, one group, a kernel that spans 3×3, stride 1, and float or half. */
  readonly params: ConvParams;
  /** The target is the graph's. */
  readonly options?: ConvOptions;
  /** By default it is searched for. */
  readonly plan?: ChipWinogradPlan;
  /** Starts the names of the variables and compute sets. */
  readonly name?: string;
}

/** A planned convolution, with the sizes that its stages share. */
export interface Setting {
  readonly graph: Graph;
  readonly name: string;
  /** Canonical. */
  readonly params: FullConvParams;
  readonly plan: ChipWinogradPlan;
  /** The output's height and width, without its padding. */
  readonly outShape: readonly number[];
  /** The patches down and across one image. */
  readonly patchShape: readonly number[];
  /** Over the whole batch, numbered image by image and row by row. */
  readonly patches: number;
  readonly inGroups: number;
  readonly outGroups: number;
  /** What the stages after the reduction work in. */
  readonly sumType: ElementType;
}

export function settingOf(graph: Graph, args: WinogradArgs): Setting {
  const params = canonicalize(resolveParams(args.params));
  const name = args.name ?? params.name ?? "winograd";
  const given = args.plan ?? args.options?.plan;
  if (given && given.kind !== "chip-winograd") {
    throw new TypeError(`"${name}" got a plan of kind ${JSON.stringify(given.kind)}, but needs "chip-winograd"`);
  }
  const pinned = given && {
    costModel: given.costModel,
    partialsType: given.partialsType,
    use128BitConvUnitLoad: given.use128BitConvUnitLoad,
  };
  const options = { ...args.options, ...pinned, target: graph.target, tiles: undefined, pass: "forward" as const };
  const plan = planChipWinograd(params, options, given);
  const { paddingLower, paddingUpper } = params.output;
  const outShape = outputShape(params).map((size, d) => size - paddingLower[d] - paddingUpper[d]);
  const patchShape = outShape.map((size) => Math.ceil(size / 2));
  return {
    graph,
    name,
    params,
    plan,
    outShape,
    patchShape,
    patches: params.batchSize * patchShape[0] * patchShape[1],
    inGroups: Math.ceil(params.inChannels / plan.inChansPerGroup),
    outGroups: Math.ceil(params.outChannels / plan.outChansPerGroup),
    sumType: params.outputType === "float" ? "float" : params.inputType,
  };
}
