import type { Expression, PoolAxis, ReduceOp, Resampling, RowStep } from "@tileconv/codelets";
import type { Border, PlannedPass } from "@tileconv/conv";
import type { ConvParams } from "@tileconv/planner";
import type { Shape } from "../shape.js";
import type { TensorData, TensorType } from "../types.js";
import type { Combiner } from "./options.js";

/** The three layers that multiply by weights, and in training the gradient of those weights. All run as convolutions. */
export type ConvKind = "conv" | "convTranspose" | "matmul" | "weightGradient";

/** Padding with elements of the tensor itself. */
export type PadMode = "reflect" | "edge" | "wrap";

/** An axis of a pool, and the positions before and after its input that an average still divides by. */
export type CountedAxis = PoolAxis & { readonly countedLower: number; readonly countedUpper: number };

/** How a convolution runs. The last pass adds it. */
export interface Schedule {
  readonly layer: PlannedPass;
  /** What is wanted around the node's first input. */
  readonly border?: Border;
  /** A layer that runs as part of this one. The node's first input is that layer's, and its others come last. */
  readonly source?: NodeOf<"conv">;
}

/**
 * What a node computes. Every layer of a `Network` is made of these few.
 *
 * - `conv` takes the input, the weights, and then its epilogue's operands from 1 on; operand 0 is the sum. For
 *   `convTranspose`, `params` are those of the convolution whose input gradient it is. A `weightGradient` takes that
 *   convolution's input and the gradient of its result.
 * - The inputs of `map`, like an epilogue's, have the node's rank, and on each axis its size or 1.
 * - `reduce` keeps its axes, at size 1.
 * - `rows` is maps and reductions along one axis, which a pass for the host has joined.
 * - `pool` has one entry for every axis. A large average is a chain of pools, of which only the last divides by the
 *   number of terms. The others are `"partial"`, and scale their sums by a power of two, which rounds nothing.
 * - `take` has a table and int32 indices, and `put` a table, indices and updates. The indices broadcast.
 * - `accumulate` gives only its last result if its shape has 1 on the axis.
 * - `scan` takes the first states, then the sequences, then whatever else its body reads, which has an input for each in
 *   that order. The body's outputs are the next states and then the elements to collect, and each has a `result`.
 */
export type Operation =
  | { readonly op: "input" }
  | { readonly op: "constant"; readonly data: TensorData }
  | {
      readonly op: "conv";
      readonly kind: ConvKind;
      readonly params: ConvParams;
      readonly epilogue?: Expression;
      readonly schedule?: Schedule;
    }
  | { readonly op: "map"; readonly expression: Expression }
  | { readonly op: "pool"; readonly kind: "max" | "average" | "partial"; readonly axes: readonly CountedAxis[] }
  | { readonly op: "reduce"; readonly kind: ReduceOp; readonly axes: readonly number[] }
  | { readonly op: "rows"; readonly axis: number; readonly steps: readonly RowStep[] }
  | { readonly op: "resample"; readonly axis: number; readonly table: Resampling }
  | { readonly op: "take"; readonly axis: number }
  | { readonly op: "put"; readonly axis: number; readonly combine?: Combiner }
  | { readonly op: "accumulate"; readonly axis: number; readonly combine: Combiner }
  | {
      readonly op: "scan";
      readonly body: Definition;
      readonly trips: number;
      readonly states: number;
      readonly sequences: number;
    }
  | { readonly op: "result"; readonly index: number }
  | { readonly op: "reshape" }
  | { readonly op: "transpose"; readonly order: readonly number[] }
  | { readonly op: "slice"; readonly axis: number; readonly start: number; readonly step: number }
  | { readonly op: "broadcast" }
  | { readonly op: "concat"; readonly axis: number }
  | { readonly op: "pad"; readonly lower: Shape; readonly value: number | PadMode };

/** One value of a network, and how it is computed. Nodes never change; a pass makes new ones. */
export type Node = Operation & {
  /** The layer that it belongs to. Several nodes may share it. */
  readonly name: string;
  readonly shape: Shape;
  readonly type: TensorType;
  readonly inputs: readonly Node[];
  /** Whether it is computed in each run, and not once and for all. */
  readonly varies: boolean;
};

export type NodeOf<Op extends Node["op"]> = Extract<Node, { op: Op }>;

/** A whole network. A node comes after its inputs. */
export interface Definition {
  readonly nodes: readonly Node[];
  readonly inputs: ReadonlyMap<string, Node>;
  readonly outputs: ReadonlyMap<string, Node>;
}

/** Several nodes that have a gradient as a whole, or that training replaces. `parts` are some of them, or their operands. */
export interface Composite {
  readonly kind: "softmax" | "logSoftmax" | "standardise" | "batchNorm" | "batchStatistics" | "dropout";
  readonly axes: readonly number[];
  readonly epsilon?: number;
  readonly rate?: number;
  readonly parts: Readonly<Record<string, Node>>;
}

/** A network as it was written. A parameter is an `input` node that is not among `inputs`, and has its name. */
export interface Source extends Definition {
  /** Their first values. */
  readonly parameters: ReadonlyMap<Node, Float32Array>;
  /** By their results. */
  readonly composites: ReadonlyMap<Node, Composite>;
}

/** Whether a node only picks or reorders the elements of one other. */
export function isView(node: Node): node is NodeOf<"reshape" | "transpose" | "slice" | "broadcast"> {
  return node.op === "reshape" || node.op === "transpose" || node.op === "slice" || node.op === "broadcast";
}
