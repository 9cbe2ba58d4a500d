import { type KernelCode, NONE } from "../language/ir.js";
import { findLifetimes } from "../language/lifetimes.js";

/** Where a kernel's values live. Each kind is numbered from 0. */
export interface Locals {
  readonly vectors: Int32Array;
  readonly pointers: Int32Array;
  readonly vectorCount: number;
  readonly pointerCount: number;
  readonly loopDepth: number;
}

/** Shares locals between values that are not live together: engines limit their number, and compile slowly with many. */
export function assignLocals(code: KernelCode): Locals {
  const { vectorEnds, pointerEnds } = findLifetimes(code.instructions, code);
  const vectors = new LocalPool(vectorEnds, code.instructions.length);
  const pointers = new LocalPool(pointerEnds, code.instructions.length);
  for (const id of code.constants.keys()) vectors.claim(id);
  let depth = 0;
  let loopDepth = 0;
  code.instructions.forEach(({ op, result, pointer }, position) => {
    if (op === "loop") loopDepth = Math.max(loopDepth, ++depth);
    else if (op === "end") depth--;
    if (result !== NONE) vectors.claim(result);
    if (pointer !== NONE) pointers.claim(pointer);
    vectors.releaseEndingAt(position);
    pointers.releaseEndingAt(position);
  });
  return {
    vectors: vectors.locals,
    pointers: pointers.locals,
    vectorCount: vectors.count,
    pointerCount: pointers.count,
    loopDepth,
  };
}

class LocalPool {
  readonly locals: Int32Array;
  count = 0;
  private readonly free: number[] = [];
  /** For each position, a linked list of the values whose lives end there. */
  private readonly firstEnding: Int32Array;
  private readonly nextEnding: Int32Array;

  constructor(
    private readonly ends: Int32Array,
    positions: number,
  ) {
    this.locals = new Int32Array(ends.length).fill(NONE);
    this.nextEnding = new Int32Array(ends.length);
    this.firstEnding = new Int32Array(positions).fill(NONE);
  }

  claim(id: number): void {
    if (this.locals[id] !== NONE) return;
    this.locals[id] = this.free.pop() ?? this.count++;
    this.nextEnding[id] = this.firstEnding[this.ends[id]];
    this.firstEnding[this.ends[id]] = id;
  }

  releaseEndingAt(position: number): void {
    for (let id = this.firstEnding[position]; id !== NONE; id = this.nextEnding[id]) this.free.push(this.locals[id]);
  }
}
