import type { ElementwiseOp, Network, Value as NetworkValue } from "@tileconv/nn";
import { isFloat } from "../data-type.js";
import { elementCount, indices, repeated, resolveAxis } from "../shape.js";
import { bracket } from "../text.js";
import { apply } from "../values/arithmetic.js";
import { isConstant, type Value } from "../values/builder.js";
import { reshape } from "../values/views.js";
import type { Call, Operator } from "./call.js";

const LARGEST_FLOAT32 = 3.4028234663852886e38;

function activation(
  build: (net: Network, x: NetworkValue, call: Call) => NetworkValue,
  ...attributes: string[]
): Operator {
  return {
    arity: [1, 1],
    attributes,
    build: (call) => call.builder.layer(call.input(), (net, x) => build(net, x, call)),
  };
}

function plain(op: ElementwiseOp): Operator {
  return activation((net, x) => net.apply(op, x));
}

/** Before opset 13, the input is taken as a matrix whose rows start at `axis`. */
function softmaxAxes(call: Call): number[] {
  const rank = call.input().shape.length;
  if (call.opset >= 13) return [resolveAxis(call.int("axis", -1), rank)];
  return indices(rank).slice(resolveAxis(call.int("axis", Math.min(1, rank - 1)), rank));
}

function clip(call: Call): Value {
  const { builder } = call;
  const bound = (x: Value, op: "max" | "min", name: string, index: number, fallback: number) => {
    const given = call.optional(index);
    if (!given)
      return isFloat(x.type) ? apply(builder, op, x, builder.scalar("float32", call.float(name, fallback))) : x;
    if (elementCount(given.shape) !== 1) {
      throw new RangeError(`its ${name} has shape ${bracket(given.shape)}, but must be one number`);
    }
    return apply(builder, op, x, reshape(builder, given, []));
  };
  return bound(bound(call.input(), "max", "min", 1, -LARGEST_FLOAT32), "min", "max", 2, LARGEST_FLOAT32);
}

function prelu(call: Call): Value {
  const { builder } = call;
  const [x, slope] = [call.input(0), call.input(1)];
  // Opset 6 has one slope for each channel, where later ones broadcast from the last axis.
  const isPerChannel = call.opset < 7 && slope.shape.length === 1 && slope.shape[0] === x.shape[1];
  const aligned = isPerChannel ? reshape(builder, slope, [x.shape[1], ...repeated(1, x.shape.length - 2)]) : slope;
  return builder.layer(x, (net, input) => net.apply("prelu", input, builder.operand(aligned)));
}

export const activations: Record<string, Operator> = {
  Relu: {
    arity: [1, 1],
    build(call) {
      const [{ builder }, x] = [call, call.input()];
      return isConstant(x)
        ? apply(builder, "max", x, builder.scalar(x.type, 0))
        : builder.layer(x, (net, y) => net.relu(y));
    },
  },
  LeakyRelu: activation((net, x, call) => net.leakyRelu(x, call.float("alpha", 0.01)), "alpha"),
  PRelu: { arity: [2, 2], build: prelu },
  Clip: { arity: [1, 3], attributes: ["max", "min"], build: clip },
  Sigmoid: plain("sigmoid"),
  HardSigmoid: activation(
    (net, x, call) => net.hardSigmoid(x, { alpha: call.float("alpha", 0.2), beta: call.float("beta", 0.5) }),
    "alpha",
    "beta",
  ),
  HardSwish: activation((net, x) => net.hardSwish(x)),
  Swish: activation((net, x, call) => net.mul(x, net.sigmoid(net.mul(x, call.float("alpha", 1)))), "alpha"),
  Tanh: plain("tanh"),
  Elu: activation((net, x, call) => net.elu(x, call.float("alpha", 1)), "alpha"),
  Selu: activation(
    (net, x, call) =>
      net.mul(net.elu(x, call.float("alpha", 1.6732631921768188)), call.float("gamma", 1.0507010221481323)),
    "alpha",
    "gamma",
  ),
  Gelu: activation((net, x, call) => net.gelu(x, call.choice("approximate", ["none", "tanh"])), "approximate"),
  Erf: plain("erf"),
  Softplus: plain("softplus"),
  Softsign: activation((net, x) => net.div(x, net.add(net.apply("abs", x), 1))),
  Mish: activation((net, x) => net.mish(x)),
  Softmax: activation((net, x, call) => net.softmax(x, softmaxAxes(call)), "axis"),
  LogSoftmax: activation((net, x, call) => net.logSoftmax(x, softmaxAxes(call)), "axis"),
};
