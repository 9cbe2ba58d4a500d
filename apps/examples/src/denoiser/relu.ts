import { addElementwise, walkVectors } from "@tileconv/codelets";
import { defineCodelet, execute, type FieldShape, type Graph, type Program, type Tensor } from "@tileconv/graph";

/** A guess that is good enough here: some set-up, then two floats a cycle. */
function cycles({ fields }: { fields: Readonly<Record<string, FieldShape>> }): number {
  return 120 + Math.ceil(fields.values.shape.reduce((a, b) => a * b, 1) / 2);
}

const reluCodelet = defineCodelet({
  name: "Relu",
  fields: { values: { access: "update" } },
  kernel(k, { fields }) {
    walkVectors(k, fields, ["values"], (at) => at.store("values", k.max(k.constant(0), at.load("values"))));
  },
  cycles,
});

const reluGradientCodelet = defineCodelet({
  name: "ReluGradient",
  fields: { values: { access: "update" }, activations: { access: "read" } },
  kernel(k, { fields }) {
    walkVectors(k, fields, ["values", "activations"], (at) => {
      at.store("values", k.and(at.load("values"), k.compare("gt", at.load("activations"), k.constant(0))));
    });
  },
  cycles,
});

/** Replaces negative values by zero, on the tiles where they are. */
export function relu(graph: Graph, name: string, values: Tensor): Program {
  const step = graph.addComputeSet(`${name}/relu`);
  addElementwise(graph, step, { codelet: reluCodelet, fields: { values }, placedBy: "values" });
  return execute(step);
}

/** Zeroes the gradient in `values` wherever the ReLU that gave `activations` cut its input off. */
export function reluGradient(graph: Graph, name: string, fields: { values: Tensor; activations: Tensor }): Program {
  const step = graph.addComputeSet(`${name}/relu gradient`);
  addElementwise(graph, step, { codelet: reluGradientCodelet, fields, placedBy: "values" });
  return execute(step);
}
