import { LIMITS } from "../limits.js";
import { elementCount, indices, repeated, resolveAxes, resolveAxis } from "../shape.js";
import { bracket } from "../text.js";
import { commonType } from "../values/arithmetic.js";
import { isConstant, type Value } from "../values/builder.js";
import { concat, gather, slice } from "../values/views.js";
import { type Call, type Operator, ofLength } from "./call.js";

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

function sliced(call: Call): Value {
  const x = call.input();
  const starts = call.requiredList("starts", 1);
  const perStart = (name: string, values: readonly number[]) => ofLength(name, values, starts.length);
  const ends = perStart("ends", call.requiredList("ends", 2));
  const steps = perStart("steps", call.list("steps", 4) ?? repeated(1, starts.length));
  const axes = resolveAxes(perStart("axes", call.list("axes", 3) ?? indices(starts.length)), x.shape.length);
  return axes.reduce((input, axis, i) => {
    const [size, step] = [x.shape[axis], steps[i]];
    if (step === 0) throw new RangeError(`its steps ${bracket(steps)} must not hold 0`);
    const [from, to] = [starts[i], ends[i]].map((place) => (place < 0 ? place + size : place));
    const start = clamp(from, 0, step > 0 ? size : size - 1);
    const end = step > 0 ? clamp(to, 0, size) : clamp(to, -1, size - 1);
    return slice(call.builder, input, { axis, start, step, count: Math.max(0, Math.ceil((end - start) / step)) });
  }, x);
}

function split(call: Call): Value[] {
  const [x, parts] = [call.input(), call.outputCount];
  const axis = resolveAxis(call.int("axis", 0), x.shape.length);
  const size = x.shape[axis];
  const given = call.list("split", 1);
  if (call.int("num_outputs", parts) !== parts) {
    throw new RangeError(`its num_outputs is ${call.int("num_outputs")}, but it has ${parts} outputs`);
  }
  if (!given?.length && call.opset < 18 && size % parts !== 0) {
    throw new RangeError(`axis ${axis} of ${bracket(x.shape)} does not divide into ${parts} equal parts`);
  }
  const even = Math.ceil(size / parts);
  const sizes = given?.length ? given : indices(parts).map((part) => clamp(size - part * even, 0, even));
  if (sizes.some((count) => count < 0) || sizes.reduce((sum, count) => sum + count, 0) !== size) {
    throw new RangeError(`its split ${bracket(sizes)} must add up to ${size}, axis ${axis} of ${bracket(x.shape)}`);
  }
  let end = 0;
  return ofLength("split", sizes, parts).map((count) => {
    end += count;
    return slice(call.builder, x, { axis, start: end - count, count });
  });
}

function padded(call: Call): Value {
  const { builder } = call;
  const { shape } = call.input();
  const axes = resolveAxes(call.list("axes", 3) ?? indices(shape.length), shape.length);
  const pads = ofLength("pads", call.requiredList("pads", 1), 2 * axes.length);
  const [lower, upper] = [0, axes.length].map((first) =>
    shape.map((_, axis) => (axes.includes(axis) ? pads[first + axes.indexOf(axis)] : 0)),
  );
  const mode = call.choice("mode", ["constant", "reflect", "edge", "wrap"]);
  const given = mode === "constant" ? call.optional(2) : undefined;
  const filler = given?.shape.includes(0) ? undefined : given;
  if (filler && elementCount(filler.shape) !== 1) {
    throw new RangeError(`its constant_value has shape ${bracket(filler.shape)}, but must be one number`);
  }
  return builder.layer(call.input(), (net, x) => {
    if (!filler || isConstant(filler)) {
      return net.pad(x, { lower, upper, mode, value: filler ? Number(filler.data[0]) : call.float("value", 0) });
    }
    const [inside, values] = [net.broadcast(1, shape), x].map((part) => net.pad(part, { lower, upper }));
    return net.apply("where", inside, values, net.reshape(filler.value, []));
  });
}

export const slicings: Record<string, Operator> = {
  Concat: {
    arity: [1, LIMITS.operandsPerNode],
    attributes: ["axis"],
    build(call) {
      const parts = call.inputs();
      commonType(parts);
      return concat(call.builder, parts, resolveAxis(call.int("axis"), parts[0].shape.length));
    },
  },
  Split: { arity: [1, 2], attributes: ["axis", "num_outputs", "split"], build: split },
  Slice: { arity: [1, 5], attributes: ["axes", "ends", "starts"], build: sliced },
  Gather: {
    arity: [2, 2],
    attributes: ["axis"],
    note: "Constant indices",
    build(call) {
      const x = call.input();
      const picks = { indices: call.requiredList("indices", 1), shape: call.input(1).shape };
      return gather(call.builder, x, resolveAxis(call.int("axis", 0), x.shape.length), picks);
    },
  },
  Pad: { arity: [1, 4], attributes: ["mode", "pads", "value"], note: "Every mode; negative pads cut", build: padded },
};
