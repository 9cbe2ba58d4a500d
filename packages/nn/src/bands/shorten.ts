import type { Definition, Node, NodeOf } from "../network/node.js";
import { rewrite } from "../passes/rewrite.js";
import type { Shape } from "../shape.js";
import type { Rows } from "./rows.js";

function shortParams({ kind, params, inputs: [x] }: NodeOf<"conv">, shape: Shape): NodeOf<"conv">["params"] {
  const [batchSize, , ...inputShape] = kind === "convTranspose" ? shape : x.shape;
  return { ...params, batchSize, inputShape };
}

/** A table with a whole number of its periods taken out, just after the rows at the top that are not regular. */
function shortTable(
  { table }: NodeOf<"resample">,
  top: number,
  fewer: { inputs: number; outputs: number },
): NodeOf<"resample">["table"] {
  const { taps, indices, weights } = table;
  const [from, to] = [top * taps, (top + fewer.outputs) * taps];
  const kept = (_: number, entry: number) => entry < from || entry >= to;
  return {
    taps,
    weights: weights?.filter(kept),
    indices: indices.map((index, entry) => (entry < to ? index : index - fewer.inputs)).filter(kept),
  };
}

/** The same network for an input that has `fewer` rows. */
export function shorten(definition: Definition, followed: ReadonlyMap<Node, Rows>, fewer: number): Definition {
  return rewrite(definition, (node, { renewed }) => {
    const rows = followed.get(node);
    if (!rows) return undefined;
    const { axis } = rows;
    const outputs = (fewer * rows.rows) / rows.per;
    const short = {
      ...node,
      inputs: node.inputs.map(renewed),
      shape: node.shape.with(axis, node.shape[axis] - outputs),
    };
    if (short.op === "conv") return { ...short, params: shortParams(short, short.shape) };
    if (short.op !== "resample" || short.axis !== axis) return short;
    const inputs = node.inputs[0].shape[axis] - short.inputs[0].shape[axis];
    return { ...short, table: shortTable(short, rows.top, { inputs, outputs }) };
  });
}
