import { copy, type FieldShape, type Graph, type Program, type Tensor } from "@tileconv/graph";
import type { HostDimension, HostPlan, OperandTransform, Progression } from "@tileconv/planner";

/** What the steps of one layer are added to. */
export interface Builder {
  readonly graph: Graph;
  readonly name: string;
  /** What must run before the layer's sums. */
  readonly before: Program[];
}

/**
 * Unused channels to store after each position of an input. Positions a multiple of 512 bytes apart compete for a few
 * sets of the L1 cache, which makes a kernel that reads many of them at once several times slower.
 */
export function spareChannels({ method }: HostPlan, channels: number): number {
  return method === "depthwise" && channels % 128 === 0 ? 16 : 0;
}

/** A variable like a `[batch, channels, field…]` tensor, stored with its channels last. */
export function addChannelsLast(graph: Graph, name: string, like: FieldShape, spare = 0): Tensor {
  const [batch, channels, ...field] = like.shape;
  const stored = graph.addVariable({
    name,
    shape: [batch, ...field, channels + spare],
    type: like.type,
    quarter: like.quarter,
  });
  return stored.moveAxis(field.length + 1, 1).slice(1, 0, channels);
}

/** Whether kernels can use a `[batch, channels, field…]` view where it is. */
export function isChannelsLast(tensor: Tensor, { repeats = false } = {}): boolean {
  const strides = tensor.strided()?.strides;
  if (!strides || strides.some((stride) => stride < 0)) return false;
  return strides[1] === 1 || tensor.shape[1] === 1 || (repeats && strides[1] === 0);
}

export function copyToChannelsLast({ graph, name, before }: Builder, from: Tensor, role: string, spare = 0): Tensor {
  const to = addChannelsLast(graph, `${name}/${role}`, from, spare);
  before.push(copy({ name: `${name}/arrange ${role}`, from, to }));
  return to;
}

/** Puts size-1 dimensions in front of a field of fewer than two. */
export function withTwoDimensions(tensor: Tensor): Tensor {
  return tensor.rank >= 4 ? tensor : withTwoDimensions(tensor.unsqueeze(2));
}

/** An operand after its truncation and flips. */
export function oriented(tensor: Tensor, { truncationLower, truncationUpper, flip }: OperandTransform): Tensor {
  const kept = flip.reduce((view, flipped, d) => {
    const rest = view.slice(2 + d, truncationLower[d], view.shape[2 + d] - truncationUpper[d]);
    return flipped ? rest.reverse(2 + d) : rest;
  }, tensor);
  return withTwoDimensions(kept);
}

export function withBorder(input: Tensor, dimensions: readonly HostDimension[]): Tensor {
  return dimensions.reduce((view, { border }, d) => view.pad(2 + d, border.lower, border.upper), input);
}

export function pick(tensor: Tensor, axis: number, { first, step, count }: Progression): Tensor {
  return tensor.slice(axis, first, first + (count - 1) * step + 1).subsample(axis, step);
}

/** `[batch, groups·channels, field…]` as `[groups, batch, field…, channels]`. */
export function byGroup(tensor: Tensor, groups: number): Tensor {
  return tensor
    .unflatten(1, [groups, tensor.shape[1] / groups])
    .moveAxis(2, tensor.rank)
    .moveAxis(1, 0);
}
