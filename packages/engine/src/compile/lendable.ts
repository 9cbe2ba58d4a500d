import { denseStrides, type Graph, type Tensor, type Variable } from "@tileconv/graph";
import { SHIFTS } from "../run/protocol.js";
import { variablesOf } from "./prepare.js";

/** Copying a shorter array takes less time than finding its address. */
const MIN_ELEMS = 4096;

/** The temporary that a tensor is the whole of, element for element. */
function wholeTemporary(tensor: Tensor): Variable | undefined {
  const view = tensor.strided();
  if (view?.variable.lifetime !== "temporary" || view.variable.elements !== tensor.elements) return undefined;
  const dense = denseStrides(tensor.shape);
  return view.strides.every((stride, axis) => tensor.shape[axis] === 1 || stride === dense[axis])
    ? view.variable
    : undefined;
}

/** The variables that an input's or output's own array can stand in for, each with the byte offset of its shift. */
export function lendableVariables({ inputs, outputs }: Pick<Graph, "inputs" | "outputs">): Map<Variable, number> {
  const ports = [...inputs.values(), ...outputs.values()];
  const seen = ports.flatMap((tensor) => [...variablesOf([tensor])]);
  const variables = ports
    .filter(({ type, elements }) => type === "float" && elements >= MIN_ELEMS)
    .flatMap((tensor) => wholeTemporary(tensor) ?? [])
    .filter((variable) => seen.indexOf(variable) === seen.lastIndexOf(variable))
    .sort((a, b) => b.elements - a.elements);
  return new Map(variables.slice(0, SHIFTS.count).map((variable, i) => [variable, SHIFTS.firstByte + 8 * i]));
}
