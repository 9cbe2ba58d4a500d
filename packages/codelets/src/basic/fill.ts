import { zero } from "@tileconv/cost";
import { type ComputeSet, defineCodelet, type Graph, product, type Tensor } from "@tileconv/graph";
import { elementBytes, roundTo } from "@tileconv/target";
import { addElementwise } from "./elementwise.js";
import { walkVectors } from "./walk-vectors.js";

/**
 * `to = value`, rounded to its type.
 * @internal
 */
export const fillCodelet = defineCodelet<{ readonly value: number }>({
  name: "fill",
  fields: { to: { access: "write" } },
  kernel(k, { params, fields }) {
    const rounded = k.constant(roundTo(params.value, fields.to.type, fields.to.quarter));
    walkVectors(k, fields, ["to"], (at) => at.store("to", rounded));
  },
  cycles({ fields: { to } }, { dataPathBits, workers }) {
    // Stores are as wide for every type, so any type costs what its bytes cost as halves.
    const halves = Math.ceil((product(to.shape) * elementBytes(to.type)) / 2);
    return zero({ workerElements: [Math.ceil(halves / workers)], groups: 1, dataPathBits, workers, type: "half" });
  },
  costSource: "published",
});

/** Sets every element of `to` to `value`, by default 0. */
export function addFill(graph: Graph, computeSet: ComputeSet, args: { to: Tensor; value?: number }): void {
  const fields = { to: args.to };
  addElementwise(graph, computeSet, {
    codelet: fillCodelet,
    params: { value: args.value ?? 0 },
    fields,
    placedBy: "to",
  });
}
