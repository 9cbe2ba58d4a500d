import type { Variable } from "@tileconv/graph";
import { roundArrayTo } from "@tileconv/target";
import { copyFloats } from "#threads";
import type { Layout } from "../compile/layout.js";
import type { Block, Heap } from "./heap.js";

/** A quiet NaN that no arithmetic makes. */
const GUARD = 0x7fc0_dead;

/** Variables at their places in a block of the heap. */
export class Storage {
  constructor(
    readonly heap: Heap,
    readonly block: Block,
    readonly layout: Layout,
  ) {}

  addressOf(variable: Variable): number | undefined {
    const offset = this.layout.offsets.get(variable);
    return offset === undefined ? undefined : this.block.address + offset;
  }

  /** Gives each variable its first value. */
  initialise(): void {
    for (const [{ data, elements, type, quarter, name }, offset] of this.layout.offsets) {
      const place = this.heap.floats.subarray(this.block.address + offset, this.block.address + offset + elements);
      if (data && data.length !== elements)
        throw new Error(`the data of "${name}" was detached before compiling ended`);
      if (data) copyFloats(place, data);
      else place.fill(0);
      if (data && type !== "float") roundArrayTo(place, type, quarter);
    }
  }

  /** Fills the block with guard words, so that reading what nothing wrote gives NaN. */
  poison(): void {
    this.heap.words.fill(GUARD, this.block.address, this.block.address + this.layout.words);
  }

  /** Throws if a word between the variables has changed since `poison`. They must have been laid out in order. */
  checkGuards(): void {
    const words = this.heap.words.subarray(this.block.address, this.block.address + this.layout.words);
    let [end, name] = [0, "the first variable"];
    const check = (until: number): void => {
      if (words.subarray(end, until).some((word) => word !== GUARD)) throw new Error(`a kernel wrote next to ${name}`);
    };
    for (const [variable, offset] of this.layout.offsets) {
      check(offset);
      [end, name] = [offset + variable.elements, `"${variable.name}"`];
    }
    check(words.length);
  }
}
