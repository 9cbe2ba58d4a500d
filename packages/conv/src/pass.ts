import type { Graph, Tensor } from "@tileconv/graph";
import {
  type ChipPlan,
  type ConvOptions,
  type ConvParams,
  type FullConvOptions,
  type FullConvParams,
  isZeroConvolution,
  type OperandName,
  type Pass,
  type Plan,
  passParams,
  planConv,
  planFullyConnected,
  resolveOptions,
  resolveParams,
} from "@tileconv/planner";
import type { ChipTarget } from "@tileconv/target";
import { type ChipConv, chipConv } from "./chip/chip-conv.js";
import type { WinogradRoute } from "./chip/winograd.js";
import { type Role, turned, turnedAndFlipped } from "./layout.js";

/** What every function that adds a convolution, or one of its operands, to a graph takes. */
export interface ConvGraphArgs {
  readonly params: ConvParams;
  /** The target is always the graph's. Give operands and the convolution the same options, so that they share a plan. */
  readonly options?: ConvOptions;
  /** A plan to use in place of a search. */
  readonly plan?: Plan;
  /** Names the variables and steps. The default is the name in `params`, or else `"conv"`. */
  readonly name?: string;
}

/** One pass of a layer on a graph, with its arguments checked. */
export interface PassContext {
  readonly graph: Graph;
  readonly pass: Pass;
  /** The forward parameters. */
  readonly params: FullConvParams;
  readonly options: FullConvOptions;
  readonly name: string;
}

type View = (tensor: Tensor) => Tensor;

/** The part that a layer's tensor has in the convolution that computes a pass. Each view is its own inverse. */
interface Use {
  readonly tensor: OperandName;
  readonly view: View;
}

const same: View = (tensor) => tensor;

/** Both gradients are convolutions. A result is laid out like the tensor whose gradient it is. */
export const PASSES: Record<Pass, Record<Role | "result", Use>> = {
  forward: {
    input: { tensor: "input", view: same },
    weights: { tensor: "weights", view: same },
    result: { tensor: "outputGradient", view: same },
  },
  inputGradient: {
    input: { tensor: "outputGradient", view: same },
    weights: { tensor: "weights", view: turnedAndFlipped },
    result: { tensor: "input", view: same },
  },
  weightGradient: {
    input: { tensor: "input", view: turned },
    weights: { tensor: "outputGradient", view: turned },
    result: { tensor: "weights", view: turned },
  },
};

export function passContext(graph: Graph, args: ConvGraphArgs, pass: Pass): PassContext {
  const params = resolveParams(args.params);
  const options = resolveOptions({
    ...args.options,
    pass,
    plan: args.plan ?? args.options?.plan,
    target: graph.target,
    backend: graph.backend,
    // Nobody convolves a weight gradient, so its channels need not lie together.
    ...(pass === "weightGradient" ? { remapOutputTensor: false } : {}),
  });
  return { graph, pass, params, options, name: args.name ?? params.name ?? "conv" };
}

/** Like `planConv`, but a pass of a fully-connected layer in training is planned together with the other two. */
export function planPass(params: ConvParams, options: ConvOptions): Plan {
  const { pass = "forward", phase, plan, ...shared } = options;
  const isMatrix = [...params.inputShape, ...params.kernelShape].every((size) => size === 1);
  const together = phase?.startsWith("fc-training") && !plan && isMatrix;
  return together ? planFullyConnected(params, shared)[pass] : planConv(params, options);
}

/** How a pass runs on a chip. */
export type ChipRoute =
  | { readonly kind: "zero"; readonly params: FullConvParams }
  | ({ readonly kind: "winograd" } & WinogradRoute)
  | { readonly kind: "tiles"; readonly conv: ChipConv };

export function chipRoute({ graph, pass, params: forward, options, name }: PassContext): ChipRoute {
  const plan = planPass(forward, options);
  const params = passParams(forward, pass);
  if (isZeroConvolution(params)) return { kind: "zero", params };
  if (plan.kind === "chip-winograd") return { kind: "winograd", params, plan };
  // The planner refuses a plan for another kind of target.
  const onChip = { chip: graph.target as ChipTarget, plan: plan as ChipPlan };
  return { kind: "tiles", conv: chipConv({ graph, name, options, ...onChip }, params) };
}
