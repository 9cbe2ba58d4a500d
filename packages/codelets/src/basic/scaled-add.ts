import { type ComputeSet, defineCodelet, type Graph, product, type Tensor } from "@tileconv/graph";
import { vectorWidth } from "@tileconv/target";
import { roundTo } from "../rounding.js";
import { addElementwise } from "./elementwise.js";
import { shapeFault, walkVectors } from "./walk-vectors.js";

/** In worker cycles: the set-up of a cast, and two loads for each vector, with the store beside the second. */
const SETUP_CYCLES = 26;
const VECTOR_CYCLES = 2;

/** `to += scale · from`. The scale is the field of that name, a single element, or else the parameter. */
export const scaledAddCodelet = defineCodelet<{ readonly scale?: number }>({
  name: "scaled-add",
  fields: { from: { access: "read" }, to: { access: "update" }, scale: { access: "read", optional: true } },
  check: ({ fields }) =>
    fields.scale && product(fields.scale.shape) !== 1
      ? `"scale" has shape [${fields.scale.shape}], but must be a single element`
      : shapeFault(fields, "from", "to"),
  kernel(k, { params, fields }) {
    const scale = fields.scale ? k.broadcast(k.pointer("scale"), 0) : k.constant(params?.scale ?? 1);
    const { type, quarter } = fields.to;
    walkVectors(k, fields, ["from", "to"], (at) => {
      at.store("to", roundTo(k, k.mulAdd(at.load("from"), scale, at.load("to")), type, quarter));
    });
  },
  cycles({ fields: { from, to } }, chip) {
    const width = Math.min(vectorWidth(chip, from.type), vectorWidth(chip, to.type));
    return chip.workers * (SETUP_CYCLES + VECTOR_CYCLES * Math.ceil(product(to.shape) / (width * chip.workers)));
  },
});

/** `to += scale · from`, on the tiles of `to`. A tensor scale is one element, read at run time. */
export function addScaledAdd(
  graph: Graph,
  computeSet: ComputeSet,
  { from, to, scale }: { from: Tensor; to: Tensor; scale: number | Tensor },
): void {
  const scaling = typeof scale === "number" ? { params: { scale } } : { params: {}, shared: { scale } };
  addElementwise(graph, computeSet, { codelet: scaledAddCodelet, fields: { from, to }, placedBy: "to", ...scaling });
}
