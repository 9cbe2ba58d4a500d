import type { Tensor, Variable } from "@tileconv/graph";
import { nativeAddress } from "@tileconv/jit";
import { copyFloats } from "#threads";
import { variablesOf } from "../compile/lendable.js";
import type { Prepared } from "../compile/prepare.js";
import type { Heap } from "./heap.js";

/** A variable that native kernels can use in an array outside the heap, which saves copying that array in or out. */
export interface Lendable {
  readonly address: number;
  readonly elements: number;
  readonly shiftByteOffset: number;
}

export interface LendablePorts {
  readonly inputs: ReadonlyMap<string, Lendable>;
  readonly outputs: ReadonlyMap<string, Lendable>;
}

/** The ports of a program that need no copy. */
export function lendablePorts(
  { inputs, outputs, borrowed }: Prepared,
  shifts: ReadonlyMap<Variable, number>,
  addressOf: (variable: Variable) => number,
): LendablePorts {
  const among = (
    ports: ReadonlyMap<string, Tensor>,
    allowed: Pick<ReadonlySet<Variable>, "has">,
  ): Map<string, Lendable> => {
    const lendable = new Map<string, Lendable>();
    for (const [name, tensor] of ports) {
      const [variable] = variablesOf([tensor]);
      const shiftByteOffset = allowed.has(variable) ? shifts.get(variable) : undefined;
      if (shiftByteOffset !== undefined)
        lendable.set(name, { address: addressOf(variable), elements: variable.elements, shiftByteOffset });
    }
    return lendable;
  };
  return { inputs: among(inputs, borrowed.variables), outputs: among(outputs, shifts) };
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

  get any(): boolean {
    return this.#lent.length > 0;
  }

  /** Points kernels back at the heap. If they have yet to read the arrays, `copies` are left there first. */
  end({ copies = false } = {}): void {
    for (const { variable, array } of this.#lent) {
      const { address, elements } = variable;
      if (copies) copyFloats(this.#heap.floats.subarray(address, address + elements), array);
      this.#shift(variable, 0n);
    }
    this.#lent = [];
  }

  #shift({ shiftByteOffset }: Lendable, bytes: bigint): void {
    Atomics.store(new BigInt64Array(this.#heap.words.buffer, shiftByteOffset, 1), 0, bytes);
  }
}
