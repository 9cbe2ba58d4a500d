import { type ConvParams, outputShape } from "tileconv";
import { elementCount, seededRandom, uniform } from "./random.js";

/** Seeded operands for any pass of a convolution. */
export function randomOperands(params: ConvParams): Record<"input" | "weights" | "outputGradient", Float32Array> {
  const { batchSize = 1, groups = 1, inChannels, outChannels, inputShape, kernelShape } = params;
  const random = seededRandom(3);
  return {
    input: uniform(random, elementCount([batchSize, groups, inChannels, ...inputShape])),
    weights: uniform(random, elementCount([groups, outChannels, inChannels, ...kernelShape])),
    outputGradient: uniform(random, elementCount(outputShape(params))),
  };
}
