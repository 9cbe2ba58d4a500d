import { broadcastShape, sameShape } from "../shape.js";
import { bracket } from "../text.js";
import { apply, asType, cast, commonType } from "../values/arithmetic.js";
import { type Call, type Operator, ofLength } from "./call.js";
import {
  inputPadding,
  type Padding,
  perAxis,
  readWindow,
  sharePadding,
  statedPadding,
  WINDOW_ATTRIBUTES,
  type Window,
} from "./windows.js";

function readConvolution(call: Call) {
  const { shape } = call.input(1);
  const stated = call.ints("kernel_shape");
  if (stated?.length && !sameShape(stated, shape.slice(2))) {
    throw new RangeError(`its kernel_shape ${bracket(stated)} disagrees with its weights ${bracket(shape)}`);
  }
  const window = readWindow(call, shape.slice(2));
  const { stride, dilation } = window;
  const options = {
    weights: call.operand(1),
    bias: call.optionalOperand(2),
    groups: call.int("group", 1),
    stride,
    dilation,
  };
  return { window, options };
}

/** What is cut off the full result. Where the wanted result is the larger, it grows at its upper end. */
function transposedPadding(call: Call, window: Window, outputPadding: readonly number[]): Padding {
  const { field, stride, span, autoPad } = window;
  const stated = call.ints("output_shape") ?? [];
  if (stated.length === 0 && !autoPad.startsWith("SAME")) return statedPadding(call, window);
  // Some exporters put batch and channels in front.
  const sizes = stated.length === field.length + 2 ? stated.slice(2) : stated;
  const wanted = sizes.length
    ? ofLength("output_shape", sizes, field.length)
    : field.map((size, i) => size * stride[i]);
  const totals = field.map((size, i) => stride[i] * (size - 1) + outputPadding[i] + span[i] - wanted[i]);
  return sharePadding(totals, window);
}

function gemm(call: Call) {
  const { builder } = call;
  const type = commonType([call.input(0), call.input(1)]);
  const [a, b] = ["transA", "transB"].map((flag, index) => {
    const matrix = call.operand(index);
    if (matrix.shape.length !== 2) throw new RangeError(`its operand ${bracket(matrix.shape)} must have two axes`);
    return call.flag(flag) ? builder.net.transpose(matrix, [1, 0]) : matrix;
  });
  const [alpha, beta] = [call.float("alpha", 1), call.float("beta", 1)];
  const product = builder.net.matmul(a, b);
  const scaled = alpha === 1 ? product : builder.net.mul(product, alpha);
  const c = call.optional(2);
  if (!c || beta === 0) return asType(builder, type, scaled);
  if (!sameShape(broadcastShape([c.shape, product.shape]), product.shape)) {
    throw new RangeError(`cannot broadcast C, ${bracket(c.shape)}, to the product's ${bracket(product.shape)}`);
  }
  const bias = beta === 1 ? c : apply(builder, "mul", cast(builder, c, "float32"), builder.scalar("float32", beta));
  return asType(builder, type, builder.net.add(scaled, builder.operand(bias)));
}

export const convolutions: Record<string, Operator> = {
  Conv: {
    arity: [2, 3],
    attributes: [...WINDOW_ATTRIBUTES, "group"],
    build(call) {
      const { window, options } = readConvolution(call);
      const padding = inputPadding(call, window);
      return call.builder.layer(call.input(), (net, x) => net.conv(x, { ...options, padding }));
    },
  },
  ConvTranspose: {
    arity: [2, 3],
    attributes: [...WINDOW_ATTRIBUTES, "group", "output_padding", "output_shape"],
    note: "Padding is shared between the ends as in opset 11, in every opset",
    build(call) {
      const { window, options } = readConvolution(call);
      const outputPadding = perAxis(call, "output_padding", window.field.length, 0);
      const padding = transposedPadding(call, window, outputPadding);
      return call.builder.layer(call.input(), (net, x) => net.convTranspose(x, { ...options, padding, outputPadding }));
    },
  },
  Gemm: { arity: [2, 3], attributes: ["alpha", "beta", "broadcast", "transA", "transB"], build: gemm },
  MatMul: {
    arity: [2, 2],
    build: (call) => call.builder.layer(call.input(), (net, a) => net.matmul(a, call.operand(1))),
  },
};
