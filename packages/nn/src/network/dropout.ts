import { indices } from "@tileconv/target";
import type { Layer } from "./layer.js";
import type { Node, Source } from "./node.js";
import type { DropoutOptions } from "./options.js";
import { rebuild } from "./parameters.js";

/** A copy of `x`, which training replaces and all else removes. */
export function dropout(layer: Layer, x: Node, { rate, axes = indices(x.shape.length), like }: DropoutOptions): Node {
  if (!(typeof rate === "number" && rate >= 0 && rate < 1))
    layer.fail(`rate is ${rate}, but must be a number from 0 to below 1`);
  const own = layer.axes(axes, layer.floats("the input", x).shape);
  if (rate === 0 || !x.varies) return x;
  const other = like && layer.nodes.composites?.get(layer.node(like));
  if (like && other?.kind !== "dropout") layer.fail("like must be the result of another dropout");
  const copy = layer.add({ op: "map", expression: { op: "operand", index: 0 } }, [x], x.shape);
  return layer.composite(copy, {
    kind: "dropout",
    axes: own,
    rate,
    parts: { x, ...(other && { like: other.parts.like ?? layer.node(like) }) },
  });
}

/** Those whose layers are `named` stay as plain copies, so that the network can still be cut there. */
export function withoutDropout(source: Source, named: readonly string[] = []): Source {
  if (![...source.composites.values()].some(({ kind }) => kind === "dropout")) return source;
  return rebuild(source, (node, layer, renewed) => {
    if (source.composites.get(node)?.kind !== "dropout") return undefined;
    const x = renewed(node.inputs[0]);
    return named.includes(node.name) ? layer.add(node, [x], node.shape) : x;
  });
}
