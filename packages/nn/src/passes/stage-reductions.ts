import { product } from "@tileconv/target";
import type { Definition } from "../network/node.js";
import { rewrite } from "./rewrite.js";

/** A result with fewer terms than this is left to one tile. */
const MIN_STAGED_TERMS = 4096;

/** Reduces the rows of a large field apart before combining them, so that tiles can share the work by rows. */
export function stageReductions(definition: Definition): Definition {
  return rewrite(definition, (node, rewriting) => {
    if (node.op !== "reduce") return undefined;
    const [x] = node.inputs;
    const [outer, ...inner] = node.axes.filter((axis) => x.shape[axis] > 1).sort((a, b) => a - b);
    if (inner.length === 0 || product(x.shape) / product(node.shape) < MIN_STAGED_TERMS) return undefined;
    const layer = rewriting.layer(node.name);
    const rows = layer.add({ ...node, axes: inner }, [rewriting.renewed(x)], node.shape.with(outer, x.shape[outer]));
    return layer.add(
      { op: "reduce", kind: node.kind === "sumOfSquares" ? "sum" : node.kind, axes: [outer] },
      [rows],
      node.shape,
    );
  });
}
