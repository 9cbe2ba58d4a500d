import {
  compileConv,
  referenceConv,
  referenceInputGradient,
  referenceWeightGradient,
  relativeError,
} from "@tileconv/conv";
import { resolveParams, tensorShapes } from "@tileconv/planner";
import { expect } from "vitest";
import { randomFloats } from "../../../test/support/data.js";

const references = {
  forward: referenceConv,
  inputGradient: referenceInputGradient,
  weightGradient: referenceWeightGradient,
};

export const around = (block) => [...new Set([1, block - 1, block, block + 1, 3 * block + 2])].filter((n) => n > 0);

export const padded = (by) => ({ paddingLower: by, paddingUpper: by });

/** Runs one pass between guard words, holds it to the promised accuracy, and returns the result with its plan. */
export async function expectMatchesReference(params, { constant = true, values = randomFloats, ...options } = {}) {
  const shapes = tensorShapes(resolveParams(params));
  const pass = options.pass ?? "forward";
  const [input, weights, outputGradient] = [shapes.input, shapes.weights, shapes.output].map((shape, i) =>
    values(shape, i + 1),
  );
  const bias = pass === "forward" ? values(shapes.output[1], 4) : undefined;
  const [varying, fixed] = {
    forward: [{ input }, { weights }],
    inputGradient: [{ outputGradient }, { weights }],
    weightGradient: [{ outputGradient }, { input }],
  }[pass];
  using conv = await compileConv(params, { guardWords: true, ...options, bias, ...(constant ? fixed : {}) });
  const result = await conv.run({ ...varying, ...(constant ? {} : fixed) });
  const expected = references[pass](params, { input, weights, outputGradient, bias });
  const context = JSON.stringify({ params, options, plan: conv.plan });
  expect(result.shape, context).toEqual(expected.shape);
  expect(relativeError(result.data, expected.data), context).toBeLessThanOrEqual(
    conv.plan.method === "winograd" ? 5e-5 : 1e-5,
  );
  return { ...result, plan: conv.plan };
}
