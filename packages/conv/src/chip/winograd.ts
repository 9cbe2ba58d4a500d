import type { Tensor } from "@tileconv/graph";
import type { ChipWinogradPlan, FullConvParams } from "@tileconv/planner";
import { createWinogradInput, createWinogradWeights, winogradConvolution } from "@tileconv/winograd";
import { toInternal, toPublic } from "../layer-tensors.js";
import type { Operands, Role } from "../layout.js";
import type { PassContext } from "../pass.js";
import type { ProgramTree } from "../program-tree.js";
import type { Allocation } from "./allocate.js";

/** The convolution that computes a pass, with its Winograd plan. */
export interface WinogradRoute {
  readonly params: FullConvParams;
  readonly plan: ChipWinogradPlan;
}

function layerOf({ options, name }: PassContext, { params, plan }: WinogradRoute) {
  return { params, plan, name, options: { ...options, pass: "forward" as const, plan: undefined } };
}

/** An internal operand, laid out for Winograd's stages. */
export function allocateForWinograd(context: PassContext, route: WinogradRoute, role: Role, allocation: Allocation) {
  const create = role === "input" ? createWinogradInput : createWinogradWeights;
  const { lifetime, data } = allocation;
  return toInternal(route.params, role, create(context.graph, { ...layerOf(context, route), lifetime, data }));
}

/** Adds Winograd's stages, which share none with other convolutions, and returns the internal result. */
export function addWinograd(context: PassContext, tree: ProgramTree, route: WinogradRoute, operands: Operands): Tensor {
  const { output, program } = winogradConvolution(context.graph, {
    ...layerOf(context, route),
    input: toPublic("input", operands.input),
    weights: toPublic("weights", operands.weights),
  });
  tree.addProgram(program);
  return toInternal(route.params, "outputGradient", output);
}
