import type { Variable } from "@tileconv/graph";
import type { Kernel } from "@tileconv/jit";
import { type Addresses, writeCallLists } from "../compile/call-lists.js";
import { type Layout, layOutInOrder, wholeLines } from "../compile/layout.js";
import type { Prepared } from "../compile/prepare.js";
import { callsOf } from "../compile/task.js";
import type { Block, Heap } from "./heap.js";
import type { Code, Pool } from "./pool.js";
import { Storage } from "./storage.js";

/** A program whose call lists are in memory. */
export interface Placed {
  readonly lists: readonly number[];
  readonly firstLaneCalls: number;
  readonly blocks: readonly Block[];
}

/** All that one compiled graph holds of a pool: its code and its blocks of memory. Use it within `pool.exclusively`. */
export class Installation {
  readonly pool: Pool;
  readonly code: Code;
  readonly #unmapCode: () => void;
  readonly #blocks = new Set<Block>();
  #tables: number[] = [];

  constructor(pool: Pool, code: Code, unmapCode: () => void) {
    this.pool = pool;
    this.code = code;
    this.#unmapCode = unmapCode;
  }

  get heap(): Heap {
    return this.pool.heap;
  }

  allocate(words: number): Block {
    const block = this.heap.allocate(wholeLines(words));
    this.#blocks.add(block);
    return block;
  }

  free(block: Block): void {
    if (this.#blocks.delete(block)) this.heap.free(block);
  }

  release(): void {
    for (const block of this.#blocks) this.free(block);
    this.pool.unload(this.code);
    this.#unmapCode();
  }

  placeTables(kernels: readonly Kernel[]): void {
    this.#tables = kernels.map(({ tables }) => (tables.length > 0 ? this.#store(tables).address : 0));
  }

  /** Allocates variables that outlast a run, and gives them their first values. */
  placeLasting(layout: Layout, guarded: boolean): Storage {
    const storage = new Storage(this.heap, this.allocate(layout.words), layout);
    if (guarded) storage.poison();
    storage.initialise();
    return storage;
  }

  placeCalls(program: Prepared, addressOf: (variable: Variable) => number): Placed {
    const addresses: Addresses = { of: addressOf, ofTables: (kernel) => this.#tables[kernel] };
    const blocks = writeCallLists(program, addresses).map((list) => this.#store(list));
    return { lists: blocks.map((block) => block.address), firstLaneCalls: callsOf(program.steps), blocks };
  }

  /** Runs the setup programs in turn. What only they use is in memory from its first use to its last. */
  async runSetup(programs: readonly Prepared[], resident: Storage, guardWords: number): Promise<void> {
    const lastUse = new Map(programs.flatMap(({ lasting }, i) => lasting.map((variable) => [variable, i] as const)));
    const passing = new Map<Variable, Storage>();
    for (const [i, program] of programs.entries()) {
      for (const variable of program.lasting) {
        if (resident.layout.offsets.has(variable) || passing.has(variable)) continue;
        passing.set(variable, this.placeLasting(layOutInOrder([variable], 0), false));
      }
      const arena = new Storage(this.heap, this.allocate(program.temporaries.words), program.temporaries);
      const { lists, blocks } = this.placeCalls(
        program,
        (variable) => ((passing.get(variable) ?? arena).addressOf(variable) ?? resident.addressOf(variable)) as number,
      );
      if (guardWords > 0) arena.poison();
      await this.pool.run({ code: this.code, lists });
      if (guardWords > 0) arena.checkGuards();
      const spent = program.lasting.flatMap((v) => (lastUse.get(v) === i && passing.get(v)?.block) || []);
      for (const block of [arena.block, ...blocks, ...spent]) this.free(block);
    }
  }

  #store(words: ArrayLike<number>): Block {
    const block = this.allocate(words.length);
    this.heap.words.set(words, block.address);
    return block;
  }
}
