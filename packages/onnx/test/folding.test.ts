import { expect, test } from "vitest";
import { runModel } from "./support/compare.js";
import { Sketch } from "./support/sketch.js";

const [LARGEST, LEAST] = [2n ** 63n - 1n, -(2n ** 63n)];
const [INT32, INT64, FLOAT16, BFLOAT16] = [6, 7, 10, 16];

async function valuesOf(draw) {
  const g = new Sketch();
  const output = g.toFloat(draw(g));
  return [...(await runModel(g.bytes(output), g.feeds))[output].data];
}

test.each([
  ["division goes towards zero", (g) => g.node("Div", [g.list([7, -7, 7, -1]), g.list([2, 2, -2, 5])]), [3, -3, -3, 0]],
  [
    "int64 is exact",
    (g) => g.node("Sub", [g.list([LARGEST, 2n ** 53n + 1n]), g.list([LARGEST - 3n, 2n ** 53n])]),
    [3, 1],
  ],
  ["int64 wraps", (g) => g.node("Equal", [g.node("Add", [g.list([LARGEST]), g.list([1])]), g.list([LEAST])]), [1]],
  ["powers are exact", (g) => g.node("Mod", [g.node("Pow", [g.list([3]), g.list([39])]), g.list([1000])]), [267]],
  ["a vast power ends", (g) => g.node("Pow", [g.list([2, -1]), g.list([LARGEST])]), [0, -1]],
  ["a narrower integer wraps", (g) => g.node("Cast", [g.list([2 ** 32 + 5, 2 ** 31])], { to: INT32 }), [5, -(2 ** 31)]],
  ["a float goes towards zero", (g) => g.node("Cast", [g.scalar(-2.7)], { to: INT64 }), [-2]],
  ["float32 rounds as it goes", (g) => g.node("Floor", [g.node("Mul", [g.scalar(0.7), g.scalar(10)])]), [7]],
  ["float16 rounds to even", (g) => g.node("Cast", [g.list([2049, 2051])], { to: FLOAT16 }), [2048, 2052]],
  ["bfloat16 rounds to even", (g) => g.node("Cast", [g.list([257, 259, -1001])], { to: BFLOAT16 }), [256, 260, -1000]],
  ["an axis named twice is reduced once", (g) => g.node("ReduceSum", [g.list([1, 2]), g.list([0, -1])]), [3]],
  ["an integer mean loses its fraction", (g) => g.node("ReduceMean", [g.list([1, 2, 5])]), [2]],
  [
    "Relu and Clip stay integers",
    (g) => g.node("Clip", [g.node("Relu", [g.list([-4, 2, 9])]), "", g.list([5], [])]),
    [0, 2, 5],
  ],
  [
    "the ends of int64 mean the ends of an axis",
    (g) => g.node("Slice", [g.list([1, 2, 3]), g.list([LARGEST]), g.list([LEAST]), g.list([0]), g.list([-1])]),
    [3, 2, 1],
  ],
])("%s", async (_, draw, values) => expect(await valuesOf(draw)).toEqual(values));

test("a computed tensor is rounded by a cast to float16", async () => {
  const draw = (g) => g.node("Cast", [g.feed({ shape: [3], data: Float32Array.of(2049, 0.1, 1e6) })], { to: FLOAT16 });
  expect(await valuesOf(draw)).toEqual([2048, 0.0999755859375, Number.POSITIVE_INFINITY]);
});

test("the quotients of computed integers are exact", async () => {
  const data = Float32Array.from({ length: 200 }, (_, i) => 41 * i);
  const draw = (g) => g.node("Div", [g.node("Cast", [g.feed({ shape: [200], data })], { to: INT64 }), g.list([41])]);
  expect(await valuesOf(draw)).toEqual([...data.keys()]);
});

test("the arithmetic that exporters write for a view is folded", async () => {
  const g = new Sketch();
  const x = g.input([2, 6, 5]);
  const size = (axis) => g.node("Gather", [g.node("Shape", [g.node("Relu", [x])]), g.list([axis], [])]);
  const sizes = [size(0), g.list([2], []), g.node("Div", [size(1), g.list([2], [])]), size(-1)];
  const shape = g.node(
    "Concat",
    sizes.map((name) => g.node("Unsqueeze", [name, g.list([0])])),
    { axis: 0 },
  );
  const y = g.node("Reshape", [x, shape]);
  expect((await runModel(g.bytes(y), g.feeds))[y]).toEqual({ shape: [2, 2, 3, 5], data: g.feeds[x].data });
});
