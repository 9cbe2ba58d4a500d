import { showShape } from "../shape.js";
import type { Layer } from "./layer.js";
import type { Padding, WindowOptions } from "./options.js";

/** A sliding window with every default filled in, one entry per axis of the field. */
export interface Window {
  readonly stride: number[];
  readonly dilation: number[];
  /** The kernel's extent, dilation included. */
  readonly span: number[];
  readonly lower: number[];
  readonly upper: number[];
}

export function resolvePadding(layer: Layer, padding: Padding, rank: number, least?: number): [number[], number[]] {
  const ends = typeof padding === "object" && "lower" in padding ? padding : { lower: padding, upper: padding };
  return [layer.perAxis("padding", ends.lower, rank, least), layer.perAxis("padding", ends.upper, rank, least)];
}

export function resolveWindow(
  layer: Layer,
  field: readonly number[],
  kernel: readonly number[],
  options: WindowOptions,
): Window {
  const stride = layer.perAxis("stride", options.stride ?? 1, field.length, 1);
  const dilation = layer.perAxis("dilation", options.dilation ?? 1, field.length, 1);
  const span = layer
    .perAxis("the kernel's size", kernel, field.length, 1)
    .map((size, i) => (size - 1) * dilation[i] + 1);
  if (options.padding !== "same") {
    const [lower, upper] = resolvePadding(layer, options.padding ?? 0, field.length, 0);
    return { stride, dilation, span, lower, upper };
  }
  const total = field.map((size, i) => Math.max(0, (Math.ceil(size / stride[i]) - 1) * stride[i] + span[i] - size));
  const lower = total.map((amount) => Math.floor(amount / 2));
  return { stride, dilation, span, lower, upper: total.map((amount, i) => amount - lower[i]) };
}

/** How many places the window takes along each axis. */
export function windowCounts(layer: Layer, field: readonly number[], window: Window, ceil = false): number[] {
  const { lower, upper, span, stride } = window;
  const padded = field.map((size, i) => lower[i] + size + upper[i]);
  const counts = padded.map((size, i) => {
    const last = (ceil ? Math.ceil : Math.floor)((size - span[i]) / stride[i]);
    return ceil && last * stride[i] >= lower[i] + field[i] ? last : last + 1;
  });
  if (counts.some((count) => count < 1)) {
    layer.fail(`the kernel spans ${showShape(span)}, which is more than the padded input's ${showShape(padded)}`);
  }
  return counts;
}
