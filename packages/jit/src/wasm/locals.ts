import { type KernelCode, NONE } from "../language/ir.js";
import { findLifetimes } from "../language/lifetimes.js";

/** Where a kernel's values live. Vector and pointer locals are each numbered from 0. */
export interface Locals {
  readonly vectors: LocalPool;
  readonly pointers: LocalPool;
  readonly loopDepth: number;
}

/** Shares locals between values that are not live together: engines limit their number, and compile slowly with many. */
export function assignLocals(code: KernelCode): Locals {
  const { vectorEnds, pointerEnds } = findLifetimes(code.instructions, code);
  const vectors = new LocalPool(vectorEnds, code.instructions.length);
  const pointers = new LocalPool(pointerEnds, code.instructions.length);
  for (const id of code.constants.keys()) vectors.claim(id, NONE);
  let depth = 0;
  let loopDepth = 0;
  code.instructions.forEach(({ op, result, a, b, c, pointer }, position) => {
    if (op === "loop") loopDepth = Math.max(loopDepth, ++depth);
    else if (op === "end") depth--;
    if (result !== NONE) vectors.claim(result, position, vectors.oldestEnding(position, a, b, c));
    if (pointer !== NONE) pointers.claim(pointer, position);
    vectors.releaseEndingAt(position);
    pointers.releaseEndingAt(position);
  });
  return { vectors, pointers, loopDepth };
}

/** The locals of one type. */
export class LocalPool {
  /** For each value, its local. */
  readonly localOf: Int32Array;
  /** For each value, since when its local has been in use. A result takes over from an operand, as a running sum does. */
  readonly heldSince: Int32Array;
  count = 0;
  private readonly free: number[] = [];
  private readonly owners: number[] = [];
  /** For each position, a linked list of the values whose lives end there. */
  private readonly firstEnding: Int32Array;
  private readonly nextEnding: Int32Array;

  constructor(
    readonly ends: Int32Array,
    positions: number,
  ) {
    this.localOf = new Int32Array(ends.length).fill(NONE);
    this.heldSince = new Int32Array(ends.length);
    this.nextEnding = new Int32Array(ends.length);
    this.firstEnding = new Int32Array(positions).fill(NONE);
  }

  claim(id: number, position: number, predecessor = NONE): void {
    if (this.localOf[id] !== NONE) return;
    this.localOf[id] = predecessor === NONE ? (this.free.pop() ?? this.count++) : this.localOf[predecessor];
    this.heldSince[id] = predecessor === NONE ? position : this.heldSince[predecessor];
    this.owners[this.localOf[id]] = id;
    this.nextEnding[id] = this.firstEnding[this.ends[id]];
    this.firstEnding[this.ends[id]] = id;
  }

  /** Of the operands whose lives end at `position`, the one whose local has been in use longest. */
  oldestEnding(position: number, a: number, b: number, c: number): number {
    return this.olderEnding(position, this.olderEnding(position, this.olderEnding(position, NONE, a), b), c);
  }

  private olderEnding(position: number, oldest: number, id: number): number {
    if (id === NONE || this.ends[id] !== position) return oldest;
    return oldest === NONE || this.heldSince[id] < this.heldSince[oldest] ? id : oldest;
  }

  releaseEndingAt(position: number): void {
    for (let id = this.firstEnding[position]; id !== NONE; id = this.nextEnding[id]) {
      if (this.owners[this.localOf[id]] === id) this.free.push(this.localOf[id]);
    }
  }
}
