import type { Tensor } from "@tileconv/graph";
import type { OperandName } from "@tileconv/planner";
import { hostConvolution, hostInputGradient, hostWeightGradient } from "./host/index.js";
import { checkedOperand } from "./layer-tensors.js";
import type { Role } from "./layout.js";
import { PASSES, type PassContext } from "./pass.js";
import type { ProgramTree } from "./program-tree.js";

/** The tensors of a layer that a pass reads, in the public layouts. */
export interface PassTensors extends Partial<Readonly<Record<OperandName, Tensor>>> {
  /** For the forward pass, broadcast to the output's shape. */
  readonly bias?: Tensor;
  /** Whether the weights are another layer's, seen transposed. The input gradient's always are. */
  readonly transposedWeights?: boolean;
}

export function checkedOperands(context: PassContext, tensors: PassTensors): Record<Role, Tensor> {
  const checked = (role: Role): Tensor => {
    const { tensor } = PASSES[context.pass][role];
    return checkedOperand(context, tensor, tensors[tensor] as Tensor);
  };
  return { input: checked("input"), weights: checked("weights") };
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

/** Adds one pass of a layer to a tree on the host, and returns its result in the public layout. */
export function addHostPass(context: PassContext, tree: ProgramTree, tensors: PassTensors): Tensor {
  const { output, program } = onHost(context, checkedOperands(context, tensors), tensors.bias);
  tree.addProgram(program);
  return output;
}
