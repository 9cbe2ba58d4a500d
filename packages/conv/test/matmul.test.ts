import {
  createMatmulOperand,
  matmul,
  matmulAccumulate,
  matmulInputGradient,
  matmulParams,
  matmulWeightGradient,
  profileConv,
} from "@tileconv/conv";
import { Graph, sequence } from "@tileconv/graph";
import { planFullyConnected } from "@tileconv/planner";
import { describe, expect, test } from "vitest";
import { randomIntegers } from "../../../test/support/data.js";
import { plainInput, runOnce, targets, values } from "./run-on-graph.js";

function products({ groups = 1, m, k, n }, { a, b, c }) {
  const result = {
    ab: Array(c.length).fill(0),
    aGradient: Array(a.length).fill(0),
    bGradient: Array(b.length).fill(0),
  };
  for (let row = 0; row < groups * m; row++) {
    for (let i = 0; i < k * n; i++) {
      const [inA, inB, inC] = [row * k + Math.floor(i / n), Math.floor(row / m) * k * n + i, row * n + (i % n)];
      result.ab[inC] += a[inA] * b[inB];
      result.aGradient[inA] += c[inC] * b[inB];
      result.bGradient[inB] += a[inA] * c[inC];
    }
  }
  return result;
}

describe.each(targets)("on $target", (target) => {
  test.each([
    { m: 5, k: 33, n: 18 },
    { m: 16, k: 48, n: 32, inputType: "half" as const },
    { groups: 3, m: 1, k: 7, n: 4 },
    { groups: 2, m: 3, k: 0, n: 4 },
    { m: 2, k: 96, n: 100 },
  ])("the product and both gradients of %o", async (shape) => {
    const graph = new Graph(target);
    const options = { phase: "fc-training-forward" } as const;
    const [a, b] = (["a", "b"] as const).map((operand) => createMatmulOperand(graph, { ...shape, operand, options }));
    const c = plainInput(graph, "c", [...a.shape.slice(0, -1), shape.n], a.type);
    graph.addInput("a", a);
    graph.addInput("b", b);
    const steps = {
      ab: matmul(graph, { a, b, options }),
      aGradient: matmulInputGradient(graph, { outputGradient: c, b }),
      bGradient: matmulWeightGradient(graph, { outputGradient: c, a }),
      sum: { program: matmulAccumulate(graph, { a, b, into: c, scale: -2 }), output: c },
    };
    for (const [name, { output }] of Object.entries(steps)) graph.addOutput(name, output);
    expect(Object.values(steps).map(({ output }) => output.shape)).toEqual([c.shape, a.shape, b.shape, c.shape]);
    const inputs = { a: randomIntegers(a.shape, 1), b: randomIntegers(b.shape, 2), c: randomIntegers(c.shape, 3) };
    const result = await runOnce(graph, sequence(Object.values(steps).map(({ program }) => program)), inputs);
    const expected = products(shape, inputs);
    const sum = expected.ab.map((value, i) => inputs.c[i] - 2 * value);
    for (const [name, data] of Object.entries({ ...expected, sum })) expect(values(result[name]), name).toEqual(data);
  });
});

test("matrices that do not fit together are refused", () => {
  const graph = new Graph({ target: "ipu2", tiles: 2 });
  const [a, b] = [plainInput(graph, "a", [2, 3]), plainInput(graph, "b", [4, 5])];
  expect(() => matmul(graph, { a, b })).toThrow(
    /a is "a" float\[2,3\] and b is "b" float\[4,5\], but they must be \[m,k\] and \[k,n\]/,
  );
  expect(() => matmul(graph, { a, b: b.slice(0, 0, 3).unsqueeze(0) })).toThrow(/with or without groups/);
  expect(() => matmulAccumulate(graph, { a, b: b.slice(0, 0, 3), into: a })).toThrow(/into is/);
});

test("under a joint plan the weights are transposed and updated without leaving their tiles", () => {
  const params = matmulParams({ m: 4, k: 128, n: 128, inputType: "half" });
  const chip = { target: "ipu2", tiles: 16 } as const;
  const { forward, inputGradient, weightGradient } = planFullyConnected(params, { ...chip, joint: true });
  const plans = { forward, inputGradient, weightGradient };
  const { steps } = profileConv(params, { ...chip, pass: "training", phase: "fc-training-forward", plans });
  const onWeights = steps.filter(({ name }) => /transpose weights|accumulate/.test(name));
  expect(onWeights.map((step) => step.exchangedBytes)).toEqual([0, 0]);
});
