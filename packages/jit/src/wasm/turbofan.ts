// Before version 13 (Node 24), V8 compiles WebAssembly with TurboFan, which has two costly habits. The hints planned
// here change no result.
import { type Instruction, type KernelCode, NONE } from "../language/ir.js";
import type { LocalPool } from "./locals.js";

/** The vector registers that TurboFan allocates on x86-64. */
const REGISTERS = 15;
/** A fence costs an instruction, so it is not worth having between every two loads. */
const LEAST_LOADS_PER_FENCE = 2;

/** Flags on an instruction, in the order they are acted on. The last comes after the instruction. */
export const OPEN_BLOCK = 1;
export const FENCE = 2;
export const SPLIT_OFFSET = 4;
export const CLOSE_BLOCK = 8;

/** Broadcasts share a base if they are in the same run of this many floats. */
export const SHARED_BASE_ELEMS = 4;

/** Instructions `start` to `end`, inclusive. */
interface Span {
  readonly start: number;
  readonly end: number;
}

/** The flags for each instruction. */
export function planHints(code: KernelCode, vectors: LocalPool, biasElems: Float64Array): Uint8Array {
  const hints = new Uint8Array(code.instructions.length);
  for (const span of findSpans(code.instructions, vectors)) placeFences(code, span, vectors, hints);
  shareBases(code.instructions, biasElems, hints);
  return hints;
}

/**
 * Stretches of loads and arithmetic that only update running values: every local that is live at the end has been
 * live since the start. A branch from inside to the end therefore needs no register of its own.
 */
function findSpans(instructions: readonly Instruction[], { ends, heldSince }: LocalPool): Span[] {
  const spans: Span[] = [];
  let runStart = 0;
  /** Results of this run, with the latest `heldSince` on top. Dead ones are dropped when they reach the top. */
  let made: number[] = [];
  instructions.forEach(({ op, result }, position) => {
    if (op === "prefetch") return;
    if (result === NONE) {
      runStart = position + 1;
      made = [];
      return;
    }
    if (heldSince[result] >= runStart) {
      let at = made.length;
      for (; at > 0 && heldSince[made[at - 1]] > heldSince[result]; at--) made[at] = made[at - 1];
      made[at] = result;
    }
    while (made.length > 0 && ends[made[made.length - 1]] <= position) made.pop();
    const start = made.length > 0 ? heldSince[made[made.length - 1]] + 1 : runStart;
    while (spans.length > 0 && spans[spans.length - 1].start >= start) spans.pop();
    if (start < position) spans.push({ start, end: position });
  });
  return spans;
}

/**
 * TurboFan puts all the loads of a basic block before its arithmetic, and then spills. A fence is a branch to the end
 * of the span that is never taken: the running values must be up to date there, so the arithmetic cannot sink past it.
 */
function placeFences(code: KernelCode, { start, end }: Span, vectors: LocalPool, hints: Uint8Array): void {
  const span = code.instructions.slice(start, end + 1);
  // An unfused product needs a register until it is added.
  const budget = REGISTERS - (code.backend.fusedMultiplyAdd ? 0 : 1);
  const fences = findOverflows(span, budget, (id) => vectors.ends[id] - start);
  if (fences.length === 0) return;
  // A value that is the same at every fence and at the end would not be held by any of them.
  const updatedLater = new Set(span.slice(fences[0]).map(({ result }) => vectors.localOf[result]));
  const settlesEarly = ({ result }: Instruction) =>
    vectors.ends[result] > end && !updatedLater.has(vectors.localOf[result]);
  if (span.slice(0, fences[0]).some(settlesEarly)) fences.push(0);
  hints[start] |= OPEN_BLOCK;
  for (const index of fences) hints[start + index] |= FENCE;
  hints[end] |= CLOSE_BLOCK;
}

/** Cuts a span before each load that would not fit if it and those since the last cut were all done first. */
function findOverflows(span: readonly Instruction[], budget: number, lastUse: (id: number) => number): number[] {
  const live = new Set<number>();
  const made = new Set<number>();
  for (const { result, a, b, c } of span) {
    for (const id of [a, b, c]) if (id !== NONE && !made.has(id)) live.add(id);
    made.add(result);
  }
  const cuts: number[] = [];
  let [liveAtCut, loads, hasArithmetic] = [live.size, 0, false];
  span.forEach(({ op, result, a, b, c }, index) => {
    if (op === "load" || op === "broadcast") {
      if (hasArithmetic && loads >= LEAST_LOADS_PER_FENCE && liveAtCut + loads >= budget) {
        cuts.push(index);
        [liveAtCut, loads, hasArithmetic] = [live.size, 0, false];
      }
      loads++;
    } else if (result !== NONE) hasArithmetic = true;
    if (result !== NONE) live.add(result);
    for (const id of [a, b, c]) if (id !== NONE && lastUse(id) === index) live.delete(id);
  });
  return cuts;
}

/**
 * TurboFan spends an addition on each distinct offset of a broadcast. Moving the coarse part of neighbouring offsets
 * into their base makes that rows plus columns of additions, not rows times columns.
 */
function shareBases(instructions: readonly Instruction[], biasElems: Float64Array, hints: Uint8Array): void {
  const firstWithBase = new Map<string, number>();
  instructions.forEach(({ op, pointer, offsetElems }, position) => {
    if (op === "loop" || op === "end") firstWithBase.clear();
    if (op !== "broadcast") return;
    const base = `${pointer} ${Math.floor((offsetElems - biasElems[pointer]) / SHARED_BASE_ELEMS)}`;
    const first = firstWithBase.get(base);
    if (first === undefined) firstWithBase.set(base, position);
    else for (const sharer of [first, position]) hints[sharer] |= SPLIT_OFFSET;
  });
}
