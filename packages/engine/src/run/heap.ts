import type { KernelMemory } from "@tileconv/jit";
import { PAGE_WORDS } from "./protocol.js";

const MAX_PAGES = 65_536;
/** The system backs 2 MiB with one huge page only if all of it exists when it is first touched. */
const SPARE_PAGES = 32;

/** A stretch of the pool's memory, in words. */
export interface Block {
  readonly address: number;
  readonly words: number;
}

const mebibytes = (words: number): string => `${Math.ceil(words / 2 ** 18)} MiB`;

/** Refuses what no pool could hold, before any memory is taken. */
export function checkFitsMemory(words: number): void {
  if (words < MAX_PAGES * PAGE_WORDS) return;
  throw new RangeError(
    `the program needs ${mebibytes(words)} of memory, but the limit is 4096 MiB: use smaller tensors`,
  );
}

/** One `WebAssembly.Memory`, handed out in blocks. Dropped memories are not collected in time, so one serves all. */
export class Heap {
  readonly memory: KernelMemory;
  /** Views of the whole memory. They are replaced when it grows. */
  words!: Int32Array;
  floats!: Float32Array;
  /** In order of address. The last one runs to the limit. */
  readonly #free: Block[];

  constructor({ shared, reservedWords }: { shared: boolean; reservedWords: number }) {
    const initial = Math.ceil(reservedWords / PAGE_WORDS);
    try {
      this.memory = new WebAssembly.Memory({ initial, maximum: MAX_PAGES, shared });
    } catch (cause) {
      const hint = "raise any limit on virtual memory, such as ulimit -v";
      throw new RangeError(`out of memory: the system would not reserve addresses for 4 GiB; ${hint}`, { cause });
    }
    this.#free = [{ address: reservedWords, words: MAX_PAGES * PAGE_WORDS - reservedWords }];
    this.#view();
  }

  /** The smallest free block that holds `words`, which must be whole cache lines. Its contents are undefined. */
  allocate(words: number): Block {
    let best: Block | undefined;
    for (const block of this.#free) if (block.words >= words && !(best && best.words <= block.words)) best = block;
    if (!best || !this.#growTo(best.address + words)) {
      throw new RangeError(`out of memory: ${mebibytes(words)} more is needed; dispose of what is no longer used`);
    }
    const rest = best.words > words ? [{ address: best.address + words, words: best.words - words }] : [];
    this.#free.splice(this.#free.indexOf(best), 1, ...rest);
    return { address: best.address, words };
  }

  free({ address, words }: Block): void {
    let first = this.#free.findLastIndex((block) => block.address < address) + 1;
    const [before, after] = [this.#free[first - 1], this.#free[first]];
    let [begin, end, joined] = [address, address + words, 0];
    if (after?.address === end) [end, joined] = [end + after.words, 1];
    if (before && before.address + before.words === begin)
      [begin, first, joined] = [before.address, first - 1, joined + 1];
    if (end > begin) this.#free.splice(first, joined, { address: begin, words: end - begin });
  }

  #growTo(words: number): boolean {
    if (words <= this.words.length) return true;
    try {
      const pages = Math.min(MAX_PAGES, Math.ceil(words / PAGE_WORDS) + SPARE_PAGES);
      this.memory.grow(pages - this.words.length / PAGE_WORDS);
    } catch {
      return false;
    }
    this.#view();
    return true;
  }

  #view(): void {
    this.words = new Int32Array(this.memory.buffer);
    this.floats = new Float32Array(this.memory.buffer);
  }
}
