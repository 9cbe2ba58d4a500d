import {
  type ChipPlan,
  type ConvOptions,
  type ConvParams,
  type FullConvParams,
  isZeroConvolution,
  type Plan,
  passParams,
  planConv,
  planFullyConnected,
} from "@tileconv/planner";
import type { ChipTarget } from "@tileconv/target";
import type { PassContext } from "../pass.js";
import { type ChipConv, chipConv } from "./chip-conv.js";
import type { WinogradRoute } from "./winograd.js";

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
