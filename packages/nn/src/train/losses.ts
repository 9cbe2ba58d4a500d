import { indices, isInteger, product } from "@tileconv/target";
import { apply, cast, requireNone } from "../network/elementwise.js";
import type { Layer } from "../network/layer.js";
import type { Node, Source } from "../network/node.js";
import { logSoftmax, reduce } from "../network/reductions.js";
import { reshape } from "../network/views.js";
import { filled, showShape } from "../shape.js";
import type { Loss } from "./options.js";

/** Whether a node only reshapes or rounds its input, as a file may on the way to or from a layer. */
export const isPassedOn = (node: Node): boolean =>
  node.op === "reshape" || (node.op === "map" && node.expression.op.startsWith("roundTo"));

/** The logits of an output that is a softmax along one of its axes, as a classifier's often is. */
function logitsOf(layer: Layer, output: Node, { composites }: Source): { logits: Node; axis: number } | undefined {
  let source = output;
  while (!composites.has(source) && isPassedOn(source)) [source] = source.inputs;
  const softmax = composites.get(source);
  if (softmax?.kind !== "softmax" && softmax?.kind !== "logSoftmax") return undefined;
  const axes = layer.axes(softmax.axes, source.shape);
  const [before, after] = [source.shape.slice(0, Math.min(...axes)), source.shape.slice(Math.max(...axes) + 1)].map(
    product,
  );
  const axis = output.shape.findLastIndex(
    (_, i) => product(output.shape.slice(0, i)) === before && product(output.shape.slice(i + 1)) === after,
  );
  if (axis >= 0 && Math.max(...axes) - Math.min(...axes) < axes.length)
    return { logits: reshape(layer, softmax.parts.x, output.shape), axis };
  return layer.fail(
    `the output ${showShape(output.shape)} is a softmax over several axes, but a cross-entropy needs one`,
  );
}

export const usualLoss = ({ shape }: Node): Loss =>
  shape.length === 2 && shape[1] > 1 ? "crossEntropy" : "squaredError";

/** The loss of an output, without axes, and the input that holds its target. */
export function addLoss(
  layer: Layer,
  output: Node,
  { loss, classAxis, source }: { loss: Loss; classAxis?: number; source: Source },
): { value: Node; target?: Node } {
  if (isInteger(output.type) || product(output.shape) === 0)
    layer.fail(`the output is ${output.type}${showShape(output.shape)}, but a loss needs floats`);
  if (loss === "mean") return { value: reduce(layer, output, { op: "mean" }) };
  if (loss === "squaredError") {
    const target = layer.add({ op: "input" }, [], output.shape, "float32");
    const error = apply(layer, "sub", output, target);
    return { value: reduce(layer, apply(layer, "mul", error, error), { op: "mean" }), target };
  }
  if (loss !== "crossEntropy")
    layer.fail(`it is ${JSON.stringify(loss)}, but must be crossEntropy, squaredError or mean`);
  const own = logitsOf(layer, output, source);
  const [{ shape }, axis] = [
    output,
    layer.axis(classAxis ?? own?.axis ?? Math.min(1, output.shape.length - 1), output.shape),
  ];
  if (own && own.axis !== axis)
    layer.fail(`classAxis is ${classAxis}, but the output is a softmax over axis ${own.axis}`);
  const target = layer.add({ op: "input" }, [], shape.toSpliced(axis, 1), "int32");
  const classes = layer.constant(
    Int32Array.from(indices(shape[axis])),
    filled(shape.length, 1).with(axis, shape[axis]),
  );
  const labels = reshape(layer, target, shape.with(axis, 1));
  const isOutside = apply(
    layer,
    "or",
    apply(layer, "less", labels, 0),
    apply(layer, "greaterOrEqual", labels, shape[axis]),
  );
  requireNone(layer, isOutside, labels, `a target is class {}, but the classes are 0 to ${shape[axis] - 1}`);
  const isRight = cast(layer, apply(layer, "equal", labels, classes), "float32");
  const logs = apply(layer, "where", isRight, logSoftmax(layer, own?.logits ?? output, [axis]), 0);
  return { value: apply(layer, "div", reduce(layer, logs, { op: "sum" }), -product(target.shape)), target };
}
