import { compile } from "@tileconv/engine";
import { defineCodelet, execute, Graph } from "@tileconv/graph";

/** to = from + amount, for vectors. */
export const addCodelet = defineCodelet<{ amount: number; overrun?: number }>({
  name: "Add",
  fields: { from: { access: "read", rank: 1, types: ["float"] }, to: { access: "write", rank: 1 } },
  check: ({ fields }) => (fields.from.shape[0] === fields.to.shape[0] ? undefined : "from and to differ in length"),
  kernel(k, { params, fields }) {
    const [from, to] = [k.pointer("from"), k.pointer("to")];
    const steps = [[from, 1] as const, [to, 1] as const];
    k.walk(fields.to.shape[0] + (params.overrun ?? 0), steps, () => {
      k.store(to, 0, k.add(k.load(from, 0, 1), k.constant(params.amount)), 1);
    });
  },
  cycles: ({ fields }) => fields.to.shape[0],
});

/** A compute set with a vertex on each tile, for each pair of tensors. */
export function adding(graph, pairs, params = { amount: 1 }) {
  const computeSet = graph.addComputeSet("add");
  for (const [tile, [from, to]] of pairs.entries()) {
    graph.addVertex(computeSet, { codelet: addCodelet, tile, params, fields: { from, to } });
  }
  return execute(computeSet);
}

export const count = (n) => Float32Array.from({ length: n }, (_, i) => i);

export function withPorts(options, shape) {
  const graph = new Graph(options);
  const [x, y] = ["x", "y"].map((name) => graph.addVariable({ name, shape }));
  graph.addInput("x", x);
  graph.addOutput("y", y);
  return { graph, x, y };
}

export async function runOnce(graph, program, inputs, options = {}) {
  const executable = await compile(graph, program, options);
  try {
    return await executable.run({ inputs });
  } finally {
    executable.dispose();
  }
}
