import type { Tensor, Variable } from "@tileconv/graph";
import { nativeAddress } from "@tileconv/jit";
import { copyFloats } from "#threads";
import { type Prepared, variablesOf } from "../compile/prepare.js";
import { callsOf, type Step, taskSteps } from "../compile/task.js";
import type { Heap } from "./heap.js";

/** A variable that native kernels can use in an array outside the heap, which saves copying that array in or out. */
export interface Lendable {
  readonly address: number;
  readonly elements: number;
  readonly shiftByteOffset: number;
  /** For an input: the calls after which it is read no more. */
  readonly neededCalls: number;
}

export interface LendablePorts {
  readonly inputs: ReadonlyMap<string, Lendable>;
  readonly outputs: ReadonlyMap<string, Lendable>;
}

const usesOf = (steps: readonly Step[], variable: Variable) =>
  taskSteps(steps).flatMap(({ tasks }) =>
    tasks.flatMap(({ operands }) => operands.filter((o) => o.variable === variable)),
  );

/**
 * The ports of a program that need no copy. An input qualifies only if it is never written and no worker reads it: the
 * caller may change or detach it whenever the event loop turns, and only the calling thread is sure to be still then.
 */
export function lendablePorts(
  { steps, lanes, inputs, outputs }: Prepared,
  shifts: ReadonlyMap<Variable, number>,
  addressOf: (variable: Variable) => number,
): LendablePorts {
  const among = (ports: ReadonlyMap<string, Tensor>, neededCalls: (variable: Variable) => number | undefined) => {
    const lendable = new Map<string, Lendable>();
    for (const [name, tensor] of ports) {
      const [variable] = variablesOf([tensor]);
      const shiftByteOffset = shifts.get(variable);
      const calls = shiftByteOffset === undefined ? undefined : neededCalls(variable);
      if (shiftByteOffset === undefined || calls === undefined) continue;
      lendable.set(name, {
        address: addressOf(variable),
        elements: variable.elements,
        shiftByteOffset,
        neededCalls: calls,
      });
    }
    return lendable;
  };
  const whileRead = (variable: Variable): number | undefined => {
    if (lanes > 1 || usesOf(steps, variable).some(({ writes }) => writes)) return undefined;
    return callsOf(steps.slice(0, 1 + steps.findLastIndex((step) => usesOf([step], variable).length > 0)));
  };
  return { inputs: among(inputs, whileRead), outputs: among(outputs, () => 0) };
}

/** The arrays that stand in for variables during one run. */
export class Loans {
  readonly #heap: Heap;
  #lent: { readonly variable: Lendable; readonly array: Float32Array }[] = [];

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  /** Points kernels at `given`. Returns false if native code cannot reach it. */
  lend(variable: Lendable, given: Float32Array): boolean {
    // A view of our own proves the length, which native code does not check.
    const array = new Float32Array(given.buffer, given.byteOffset, variable.elements);
    const [there, heap] = [nativeAddress(array), nativeAddress(this.#heap.floats)];
    if (there === undefined || heap === undefined) return false;
    this.#shift(variable, there - heap - BigInt(4 * variable.address));
    this.#lent.push({ variable, array });
    return true;
  }

  /** Hands the arrays back after `calls` calls, with a copy in the heap of each that is still needed. */
  end(calls = Infinity): void {
    for (const { variable, array } of this.#lent) {
      const { address, elements, neededCalls } = variable;
      if (calls < neededCalls) copyFloats(this.#heap.floats.subarray(address, address + elements), array);
      this.#shift(variable, 0n);
    }
    this.#lent = [];
  }

  #shift({ shiftByteOffset }: Lendable, bytes: bigint): void {
    new BigInt64Array(this.#heap.words.buffer, shiftByteOffset, 1)[0] = bytes;
  }
}
