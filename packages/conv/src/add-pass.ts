import { addScaledAdd } from "@tileconv/codelets";
import type { Tensor } from "@tileconv/graph";
import type { OperandName } from "@tileconv/planner";
import { addChipConvolution, addZeroResult } from "./chip/convolve.js";
import { addWinograd } from "./chip/winograd.js";
import { hostConvolution, hostInputGradient, hostWeightGradient } from "./host/index.js";
import { checkedOperand, toInternal, toPublic } from "./layer-tensors.js";
import type { Role } from "./layout.js";
import { chipRoute, PASSES, type PassContext } from "./pass.js";
import type { ProgramTree } from "./program-tree.js";

/** The tensors of a layer that a pass reads, in the public layouts. */
export interface PassTensors extends Partial<Readonly<Record<OperandName, Tensor>>> {
  /** For the forward pass, broadcast to the output's shape. */
  readonly bias?: Tensor;
  /** Whether the weights are another layer's, seen transposed. The input gradient's always are. */
  readonly transposedWeights?: boolean;
}

function onHost(context: PassContext, operands: Record<Role, Tensor>, bias: Tensor | undefined) {
  const { graph, pass, params, options, name } = context;
  const common = { params, options, plan: options.plan, name };
  const { input, weights } = operands;
  if (pass === "inputGradient") return hostInputGradient(graph, { ...common, outputGradient: input, weights });
  if (pass === "weightGradient") return hostWeightGradient(graph, { ...common, input, outputGradient: weights });
  const args = [0, 1].map((index) => ({ op: "operand", index }) as const);
  const epilogue = bias && { expression: { op: "add", args } as const, operands: [bias] };
  return hostConvolution(graph, { ...common, input, weights, epilogue });
}

function onChip(context: PassContext, tree: ProgramTree, given: Record<Role, Tensor>, transposed: boolean): Tensor {
  const { graph, pass, params, name } = context;
  const uses = PASSES[pass];
  const internal = (role: Role) => uses[role].view(toInternal(params, uses[role].tensor, given[role]));
  const operands = { input: internal("input"), weights: internal("weights") };
  const route = chipRoute(context);
  const result =
    route.kind === "tiles"
      ? addChipConvolution({ ...route.conv, transposesWeights: transposed }, tree, operands)
      : route.kind === "zero"
        ? addZeroResult(graph, tree, route.params, name)
        : addWinograd(context, tree, route, operands);
  return toPublic(uses.result.tensor, uses.result.view(result));
}

/** Adds one pass of a layer to a tree, on either kind of target, and returns its result in the public layout. */
export function addPass(context: PassContext, tree: ProgramTree, tensors: PassTensors): Tensor {
  const { graph, pass } = context;
  const checked = (role: Role): Tensor => {
    const { tensor } = PASSES[pass][role];
    return checkedOperand(context, tensor, tensors[tensor] as Tensor);
  };
  const operands = { input: checked("input"), weights: checked("weights") };
  if (graph.target.kind === "host") {
    const { output, program } = onHost(context, operands, tensors.bias);
    tree.addProgram(program);
    return output;
  }
  const output = onChip(context, tree, operands, tensors.transposedWeights ?? pass === "inputGradient");
  if (tensors.bias && output.elements > 0) {
    addScaledAdd(graph, tree.computeSet("add bias"), { from: tensors.bias, to: output, scale: 1 });
  }
  return output;
}
