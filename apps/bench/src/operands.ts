import { resolveParams, tensorShapes } from "@tileconv/planner";
import type { ConvParams } from "tileconv";
import { elementCount, seededRandom, uniform } from "./random.js";

/** Seeded operands for any pass of a convolution. */
export function randomOperands(params: ConvParams): Record<"input" | "weights" | "outputGradient", Float32Array> {
  const random = seededRandom(3);
  const { input, weights, output } = tensorShapes(resolveParams(params));
  const draw = (shape: readonly number[]): Float32Array => uniform(random, elementCount(shape));
  return { input: draw(input), weights: draw(weights), outputGradient: draw(output) };
}
