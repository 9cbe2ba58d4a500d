import { addScaledAdd } from "@tileconv/codelets";
import type { Tensor } from "@tileconv/graph";
import { addChipConvolution, addZeroResult } from "./chip/convolve.js";
import { chipRoute } from "./chip/route.js";
import { addWinograd } from "./chip/winograd.js";
import { addHostPass, checkedOperands, type PassTensors } from "./host-pass.js";
import { toInternal, toPublic } from "./layer-tensors.js";
import type { Role } from "./layout.js";
import { PASSES, type PassContext } from "./pass.js";
import type { ProgramTree } from "./program-tree.js";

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
  if (graph.target.kind === "host") return addHostPass(context, tree, tensors);
  const operands = checkedOperands(context, tensors);
  const output = onChip(context, tree, operands, tensors.transposedWeights ?? pass === "inputGradient");
  if (tensors.bias && output.elements > 0) {
    addScaledAdd(graph, tree.computeSet("add bias"), { from: tensors.bias, to: output, scale: 1 });
  }
  return output;
}
