import type { Variable } from "@tileconv/graph";
import { type Backend, buildKernel, type Kernel, type KernelBuilder, type KernelField } from "@tileconv/jit";

/** JSON has one spelling for NaN and both infinities, and one for both zeros. */
function exact(_: string, value: unknown): unknown {
  if (typeof value !== "number" || (Number.isFinite(value) && !Object.is(value, -0))) return value;
  return { number: Object.is(value, -0) ? "-0" : `${value}` };
}

export interface PlacedField extends KernelField {
  readonly variable: Variable;
}

/** The kernels of one module, each built once however many tiles call it. */
export class KernelLibrary {
  readonly kernels: Kernel[] = [];
  readonly #backend: Backend;
  readonly #shifts: ReadonlyMap<Variable, number>;
  readonly #indices = new Map<string, number>();
  readonly #ids = new Map<unknown, number>();

  constructor(backend: Backend, shifts: ReadonlyMap<Variable, number>) {
    this.#backend = backend;
    this.#shifts = shifts;
  }

  /** A short name for a codelet with its parameters: equal for equal parameters. */
  identify(codelet: object, params: unknown): string {
    if (!this.#ids.has(params)) this.#ids.set(params, this.#idOf(`=${JSON.stringify(params, exact)}`));
    return `${this.#idOf(codelet)}:${this.#ids.get(params)}`;
  }

  indexOf(shapeKey: string, name: string, placed: readonly PlacedField[], body: (k: KernelBuilder) => void): number {
    const shifts = placed.map(({ variable }) => this.#shifts.get(variable));
    const key = `${shapeKey} ${shifts}`;
    let index = this.#indices.get(key);
    if (index === undefined) {
      const fields = placed.map(({ name, access, extentElems }, i) => ({
        name,
        access,
        extentElems,
        shiftByteOffset: shifts[i],
      }));
      index = this.kernels.push(buildKernel({ name, backend: this.#backend, fields }, body)) - 1;
      this.#indices.set(key, index);
    }
    return index;
  }

  #idOf(value: unknown): number {
    const id = this.#ids.get(value) ?? this.#ids.size;
    this.#ids.set(value, id);
    return id;
  }
}
