import type { ShapedArray } from "@tileconv/nn";
import { product } from "@tileconv/target";

const arrays = new Map<number, Float32Array>();

/** Made-up weights: inexact and unequal, so that the passes fold what they would in a trained network. */
export function made(...shape: number[]): ShapedArray {
  const length = product(shape);
  if (!arrays.has(length))
    arrays.set(
      length,
      new Float32Array(length).map((_, i) => 0.1 + 0.003 * (i % 97)),
    );
  return { data: arrays.get(length) as Float32Array, shape };
}
