import { Network, type Value } from "@tileconv/nn";
import { type Constant, type Scalar, tabulate } from "./constant.js";
import type { DataType } from "./data-type.js";
import { Allowance } from "./limits.js";
import { repeated, type Shape } from "./shape.js";

/** A tensor: a value of the network, or a `Constant`. */
export type { Value };

/** A sequence of tensors. It has no `items` if only the run knows them. */
export interface Sequence {
  readonly type: "sequence";
  readonly items?: readonly Value[];
}

/** What a name in a graph stands for. */
export type Item = Value | Sequence;

/** Whether a tensor's elements are known. Unlike a value, a constant belongs to no network. */
export function isConstant(item: Item): item is Constant {
  return "data" in item && !("op" in item);
}

/** Whether an item is the same in every run. */
export function isKnown(item: Item): boolean {
  return item.type === "sequence" ? item.items?.every(isConstant) === true : isConstant(item);
}

/** The network under construction, and the memory that folded constants may still take. */
export class Builder {
  readonly net = new Network();
  readonly allowance = new Allowance();
  /** The nodes that unrolled loops have added. */
  unrolledNodes = 0;
  /** Whether its weights are parameters. A trainer, and not the file, then decides when a normalisation is in training. */
  learns = false;

  /** A chip has no integer products, so there quantised layers are built of floats where the file allows that. */
  constructor(readonly onChip = false) {}

  /** A value as a constant, if the network can work it out. */
  settle(value: Value): Value {
    return isConstant(value) ? value : (this.net.known(value, (bytes) => this.allowance.take(bytes)) ?? value);
  }

  tabulate(type: DataType, shape: Shape, at: (index: number) => Scalar): Constant {
    return tabulate(type, shape, this.allowance, at);
  }

  scalar(type: DataType, value: Scalar): Constant {
    return this.tabulate(type, [], () => value);
  }

  list(type: DataType, values: readonly Scalar[]): Constant {
    return this.tabulate(type, [values.length], (index) => values[index]);
  }

  /** A table along one axis, by default of 0, 1, 2 and so on, that broadcasts along the others of `shape`. */
  along(type: DataType, shape: Shape, axis: number, at = (index: number): number => index): Constant {
    return this.tabulate(type, repeated(1, shape.length).with(axis, shape.at(axis) as number), at);
  }
}
