import { cast } from "@tileconv/cost";
import { type Codelet, product } from "@tileconv/graph";
import { vectorWidth } from "@tileconv/target";
import { walkVectors } from "../basic/walk-vectors.js";
import { choiceFault } from "./blocks.js";

/**
 * Turns a quarter operand into a half one, for methods without quarter instructions. A half holds any decoded quarter
 * exactly, and the scale stays beside it until the products are summed, so nothing is rounded.
 * @internal
 */
export const widenQuarterCodelet: Codelet<undefined> = {
  name: "widen-quarter",
  fields: { from: { access: "read", types: ["quarter"] }, to: { access: "write", types: ["half"] } },
  check: ({ fields }) => choiceFault("the shape of to", `[${fields.to.shape}]`, [`[${fields.from.shape}]`]),
  kernel: (k, { fields }) => walkVectors(k, fields, ["from", "to"], (at) => at.store("to", at.load("from"))),
  cycles: ({ fields }, chip) =>
    cast({
      elements: product(fields.to.shape),
      partialsVectorWidth: vectorWidth(chip, "quarter"),
      outputVectorWidth: vectorWidth(chip, "half"),
      workers: chip.workers,
    }),
  costSource: "published",
};
