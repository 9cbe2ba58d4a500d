import { checkShape, elementCount } from "../shape.js";
import { bracket } from "../text.js";
import { commonType } from "../values/arithmetic.js";
import type { Constant } from "../values/constant.js";
import { broadcast, reshape } from "../values/views.js";
import { type Call, missing, type Operator, single } from "./call.js";

function constant(call: Call): Constant {
  const { builder } = call;
  const [float, floats] = [call.attribute("value_float", "float"), call.attribute("value_floats", "floats")];
  const [int, ints] = [call.attribute("value_int", "int"), call.attribute("value_ints", "ints")];
  if (float !== undefined) return builder.scalar("float32", float);
  if (int !== undefined) return builder.scalar("int64", int);
  if (floats) return builder.list("float32", floats);
  if (ints) return builder.list("int64", ints);
  return call.attribute("value", "tensor") ?? call.attribute("sparse_value", "tensor") ?? missing("value");
}

function constantOfShape(call: Call): Constant {
  const { builder } = call;
  const value = call.attribute("value", "tensor") ?? builder.scalar("float32", 0);
  return broadcast(builder, reshape(builder, value, []), checkShape(call.requiredList("shape", 0)));
}

function range(call: Call): Constant {
  const type = commonType(call.inputs());
  const [start, limit, delta] = ["start", "limit", "delta"].map((role, index) => single(call, index, role));
  if (!delta) throw new RangeError(`the range ${bracket([start, limit, delta])} never ends`);
  if (typeof start === "bigint") {
    const [span, step] = [BigInt(limit) - start, BigInt(delta)];
    const count = (span + step - (step > 0n ? 1n : -1n)) / step;
    return call.builder.tabulate(type, [Math.max(0, Number(count))], (index) => start + BigInt(index) * step);
  }
  const count = Math.max(0, Math.ceil((Number(limit) - start) / Number(delta)));
  return call.builder.tabulate(type, [count], (index) => start + index * Number(delta));
}

export const constants: Record<string, Operator> = {
  Constant: {
    arity: [0, 0],
    attributes: ["sparse_value", "value", "value_float", "value_floats", "value_int", "value_ints"],
    build: constant,
  },
  ConstantOfShape: { arity: [1, 1], attributes: ["value"], build: constantOfShape },
  Shape: {
    arity: [1, 1],
    attributes: ["end", "start"],
    build(call) {
      const { shape } = call.input();
      return call.builder.list("int64", shape.slice(call.int("start", 0), call.int("end", shape.length)));
    },
  },
  Size: { arity: [1, 1], build: (call) => call.builder.scalar("int64", elementCount(call.input().shape)) },
  Range: { arity: [3, 3], attributes: ["stash_type"], build: range },
};
