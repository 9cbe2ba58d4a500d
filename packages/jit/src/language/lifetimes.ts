import type { Instruction } from "./ir.js";

/** What lifetimes are worked out from: the language's instructions, or a back end's. Negative operands are ignored. */
export type Operands = Pick<Instruction, "result" | "a" | "b" | "c" | "pointer" | "source"> & { readonly op: string };

/** Positions in an instruction list. */
export interface Lifetimes {
  /** For each `loop`, its `end`. */
  readonly loopEnds: Int32Array;
  /** For each vector and pointer, the last place that needs it. One used in a loop is needed until that loop ends. */
  readonly vectorEnds: Int32Array;
  readonly pointerEnds: Int32Array;
}

export function findLifetimes(list: readonly Operands[], counts: { vectorCount: number; pointerCount: number }) {
  const loopEnds = new Int32Array(list.length);
  const open: number[] = [];
  list.forEach(({ op }, position) => {
    if (op === "loop") open.push(position);
    else if (op === "end") loopEnds[open.pop() ?? 0] = position;
  });

  const vectors = tracker(counts.vectorCount, open);
  const pointers = tracker(counts.pointerCount, open);
  for (let position = 0; position < list.length; position++) {
    const { op, result, a, b, c, pointer, source } = list[position];
    if (op === "loop") open.push(loopEnds[position]);
    else if (op === "end") open.pop();
    if (a >= 0) vectors.use(a, position);
    if (b >= 0) vectors.use(b, position);
    if (c >= 0) vectors.use(c, position);
    if (result >= 0) vectors.define(result, position);
    if (source >= 0) pointers.use(source, position);
    if (pointer >= 0) pointers.define(pointer, position);
  }
  const lifetimes: Lifetimes = { loopEnds, vectorEnds: vectors.ends, pointerEnds: pointers.ends };
  return lifetimes;
}

function tracker(count: number, openLoopEnds: readonly number[]) {
  const ends = new Int32Array(count).fill(-1);
  // Constants are never defined, and so stay at depth 0.
  const depthMade = new Int32Array(count);
  const use = (id: number, position: number) => {
    ends[id] = depthMade[id] < openLoopEnds.length ? openLoopEnds[depthMade[id]] : position;
  };
  const define = (id: number, position: number) => {
    if (ends[id] < 0) depthMade[id] = openLoopEnds.length;
    use(id, position);
  };
  return { ends, use, define };
}
