import type { Codelet } from "@tileconv/graph";
import { streamingCycles } from "./cycles.js";
import { emitFold, type ReduceOp } from "./fold.js";

/**
 * Reduces `in` over each axis on which `out` has one element.
 * @internal
 */
export const reduceAxesCodelet: Codelet<{ readonly op: ReduceOp }> = {
  name: "reduce-axes",
  fields: { in: { access: "read", layout: "any" }, out: { access: "write", layout: "any" } },
  check({ fields: { in: input, out } }) {
    const fits =
      out.shape.length === input.shape.length &&
      out.shape.every((size, axis) => size === 1 || size === input.shape[axis]);
    return fits ? undefined : `"out" has shape [${out.shape}], but must be [${input.shape}] with some sizes set to 1`;
  },
  kernel(k, { params, fields: { in: input, out } }) {
    const axes = input.shape.map((count, axis) => ({ count, strides: [out.strides[axis], input.strides[axis]] }));
    emitFold(k, {
      op: params.op,
      output: k.pointer("out", out.offset),
      input: k.pointer("in", input.offset),
      kept: axes.filter((_, axis) => out.shape[axis] > 1),
      folded: axes.filter((_, axis) => out.shape[axis] === 1),
      format: out,
    });
  },
  cycles: ({ fields }, chip) => streamingCycles(chip, fields.in, 1) + streamingCycles(chip, fields.out, 2),
};
