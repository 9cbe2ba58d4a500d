import type { NetworkOptions } from "../settings.js";

/**
 * `"crossEntropy"` is that of a softmax over an axis, with int32 classes as its target. `"squaredError"` has a target of
 * the output's shape. Both are means. `"mean"` is the output's own, for a loss that the network works out.
 */
export type Loss = "crossEntropy" | "squaredError" | "mean";

/** How gradients change the weights. Both follow PyTorch, and Adam's weight decay is AdamW's. */
export type Optimiser =
  | { readonly kind: "sgd"; readonly momentum?: number; readonly weightDecay?: number }
  | {
      readonly kind: "adam";
      readonly beta1?: number;
      readonly beta2?: number;
      readonly epsilon?: number;
      readonly weightDecay?: number;
    };

/** What a step of training is, whether it is run or costed. */
export interface TrainingOptions {
  /**
   * Of the first output, or by the names of outputs; several are added. `"usual"` gives every output of floats one: a
   * cross-entropy if it is `[batch, classes]`, and else a squared error. It is a profile's default.
   */
  readonly loss?: Loss | "usual" | Readonly<Record<string, Loss>>;
  /** The axis of the classes in a cross-entropy. The default is that of an output's own softmax, or else 1. */
  readonly classAxis?: number;
  /** The default is SGD with a momentum of 0.9. */
  readonly optimiser?: Optimiser;
  /** Parameters that stay as they are: by their own names or their layers', or by a part of those before a `/` or a `.`. */
  readonly freeze?: readonly (string | RegExp)[];
  /** How many batches' gradients are averaged for one update. The default is 1. */
  readonly microBatches?: number;
  /**
   * Keeps only checkpoints of the forward pass, and computes the rest again. `true` places them for the least memory, and
   * a list puts one after each layer that it names.
   */
  readonly recompute?: boolean | readonly string[];
}

/** Options of `compileTrainer`. */
export interface TrainerOptions extends TrainingOptions, Omit<NetworkOptions, "memoryBudgetBytes" | "constantCache"> {
  readonly loss: NonNullable<TrainingOptions["loss"]>;
  /** A step may give its own. The default is 0.01 for SGD, and 0.001 for Adam. */
  readonly learningRate?: number;
  /** The share of a batch's statistics that an update mixes into batch normalisation's running ones. The default is 0.1. */
  readonly statisticsRate?: number;
  /** Multiplies the gradients until the update, so that in half they do not underflow. The default is 1. */
  readonly lossScale?: number;
  /** With the number of the batch, it decides what dropout drops. The default is 0. */
  readonly seed?: number;
}

/** Throws unless an option is a number in its range. */
export function checkNumber(
  name: string,
  value: number,
  range: "whole" | "count" | "amount" | "share" | "positive",
): number {
  const [isRight, wanted] = {
    whole: [Number.isSafeInteger(value) && value >= 0, "a whole number from 0 up"],
    count: [Number.isSafeInteger(value) && value >= 1, "a whole number from 1 up"],
    amount: [Number.isFinite(value) && value >= 0, "a number from 0 up"],
    positive: [Number.isFinite(value) && value > 0, "a number above 0"],
    share: [typeof value === "number" && value >= 0 && value < 1, "a number from 0 to below 1"],
  }[range];
  if (isRight) return value;
  throw new RangeError(
    `${name} is ${typeof value === "number" ? value : JSON.stringify(value)}, but must be ${wanted}`,
  );
}

export function checkRecompute(recompute: unknown): void {
  if (
    typeof recompute === "boolean" ||
    (Array.isArray(recompute) && recompute.every((name) => typeof name === "string"))
  )
    return;
  throw new TypeError(`recompute is ${JSON.stringify(recompute)}, but must be true, false or a list of layers' names`);
}

/** Whether a name is `wanted`, or lies under it. */
export function isNamed(name: string, wanted: string | RegExp): boolean {
  if (typeof wanted !== "string") return name.search(wanted) >= 0;
  return name === wanted || (name.startsWith(wanted) && /[/.]/.test(name[wanted.length] + wanted.at(-1)));
}
