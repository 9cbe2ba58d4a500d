import type { Tensor } from "@tileconv/graph";
import type { Grouping } from "@tileconv/planner";

// Between the public layouts and the tiles, operands and results share one internal layout,
// [groups][rows][field…][channels], where a row is a batch element of activations or an output channel of weights.
// Swapping the operands then changes no view.

/** The internal axis of field dimension 0. */
export const FIELD_AXIS = 2;

/** What an operand is to the convolution that reads it. */
export type Role = "input" | "weights";

export type Operands = Readonly<Record<Role, Tensor>>;

export const ROLES: readonly Role[] = ["input", "weights"];

/** How many groups, rows and channels lie together in storage. */
export interface Block {
  readonly groups: number;
  readonly rows: number;
  readonly channels: number;
}

export const axesFrom = (first: number, count: number): number[] => Array.from({ length: count }, (_, i) => first + i);

/** From `[batch][groups·channels][field…]`. */
export function internalActivations(tensor: Tensor, groups: number, channels: number): Tensor {
  return tensor.unflatten(1, [groups, channels]).transpose([1, 0, ...axesFrom(3, tensor.rank - 2), 2]);
}

export function publicActivations(tensor: Tensor): Tensor {
  return tensor.transpose([1, 0, tensor.rank - 1, ...axesFrom(FIELD_AXIS, tensor.rank - 3)]).flatten(1, 3);
}

/** From `[groups·outChannels][inChannels][kernel…]`. */
export function internalWeights(tensor: Tensor, groups: number, outChannels: number): Tensor {
  return tensor.unflatten(0, [groups, outChannels]).moveAxis(2, tensor.rank);
}

export function publicWeights(tensor: Tensor): Tensor {
  return tensor.moveAxis(tensor.rank - 1, 2).flatten(0, 2);
}

/** Exchanges the rows and the channels of an internal view. */
export function turned(tensor: Tensor): Tensor {
  return tensor.transpose([0, tensor.rank - 1, ...axesFrom(FIELD_AXIS, tensor.rank - 3), 1]);
}

/** Internal weights as the backward pass reads them, or back: channel axes exchanged, every dimension reversed. */
export function turnedAndFlipped(weights: Tensor): Tensor {
  return axesFrom(FIELD_AXIS, weights.rank - 3).reduce((view, axis) => view.reverse(axis), turned(weights));
}

export function blockOf(role: Role | "partials", grouping: Grouping): Block {
  const { convGroupsPerGroup: groups, inChansPerGroup, partialChansPerGroup } = grouping;
  if (role === "partials") return { groups, rows: 1, channels: partialChansPerGroup };
  return { groups, rows: role === "weights" ? partialChansPerGroup : 1, channels: inChansPerGroup };
}

/** The axes of `[slices][G/g][g][R/r][r][field…][C/c][c]` in the order of storage. */
function storageOrder(role: Role, dims: number): number[] {
  const [rows, channels] = [3, 5 + dims];
  const blocks = role === "weights" ? [rows, channels] : [channels, rows];
  return [0, 1, ...blocks, ...axesFrom(5, dims), 2, 4, channels + 1];
}

function splitShape(shape: readonly number[], block: Block): number[] {
  const [slices, groups, rows] = shape;
  const cut = (size: number, by: number) => [size / by, by];
  const channels = cut(shape[shape.length - 1], block.channels);
  return [slices, ...cut(groups, block.groups), ...cut(rows, block.rows), ...shape.slice(3, -1), ...channels];
}

/**
 * Serial slices in the internal layout, as they are stored on tiles: `[slices][G/g][C/c][B][field…][g·c]` for input
 * and partials, and `[slices][G/g][Co/p][Ci/c][kernel…][g·p·c]` for weights.
 */
export function grouped(slices: Tensor, role: Role, block: Block): Tensor {
  const dims = slices.rank - 4;
  const ordered = slices.reshape(splitShape(slices.shape, block)).transpose(storageOrder(role, dims));
  return ordered.flatten(4 + dims);
}

/** The inverse of {@link grouped}, for slices of the given shape. It takes any tensor with the right elements. */
export function ungrouped(storage: Tensor, shape: readonly number[], role: Role, block: Block): Tensor {
  const order = storageOrder(role, shape.length - 4);
  const sizes = splitShape(shape, block);
  const ordered = storage.reshape(order.map((axis) => sizes[axis]));
  return ordered.transpose(order.map((_, axis) => order.indexOf(axis))).reshape(shape);
}

/** The fewest elements that lie next to each other in storage along a view's last axis. */
export function contiguousElems(tensor: Tensor): number {
  let least = tensor.shape[tensor.rank - 1];
  for (const { variable, spans } of tensor.boxes) {
    const mode = spans[spans.length - 1].modes.at(-1);
    if (variable) least = Math.min(least, mode?.step === 1 && mode.stride === 1 ? mode.count : 1);
  }
  return least;
}

export const hasPadding = (tensor: Tensor): boolean => tensor.boxes.some((box) => !box.variable);

/** Pads an axis with zeros at its end, up to `size`. */
export const padTo = (tensor: Tensor, axis: number, size: number): Tensor =>
  tensor.pad(axis, 0, size - tensor.shape[axis]);
