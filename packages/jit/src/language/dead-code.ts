import { type Instruction, type KernelCode, NONE } from "./ir.js";

/** Keeps only what a store or a prefetch depends on. */
export function dropDeadCode(code: KernelCode): KernelCode {
  const { instructions } = code;
  const kept = new Uint8Array(instructions.length);
  const vectors = new Uint8Array(code.vectorCount);
  const pointers = new Uint8Array(code.pointerCount);
  const isNeeded = ({ op, result, pointer }: Instruction) => {
    if (result !== NONE) return vectors[result] === 1;
    return op === "store" || op === "prefetch" || pointer === NONE || pointers[pointer] === 1;
  };

  // A loop can carry a variable or a pointer back to an earlier reader, so one backward pass may not be enough.
  for (let changed = true; changed; ) {
    changed = false;
    for (let i = instructions.length - 1; i >= 0; i--) {
      if (kept[i] || !isNeeded(instructions[i])) continue;
      const { a, b, c, pointer, source } = instructions[i];
      kept[i] = 1;
      changed = true;
      if (a !== NONE) vectors[a] = 1;
      if (b !== NONE) vectors[b] = 1;
      if (c !== NONE) vectors[c] = 1;
      if (pointer !== NONE) pointers[pointer] = 1;
      if (source !== NONE) pointers[source] = 1;
    }
  }

  const live: Instruction[] = [];
  instructions.forEach((instruction, i) => {
    if (instruction.op === "end" && live[live.length - 1].op === "loop") live.pop();
    else if (kept[i]) live.push(instruction);
  });
  return { ...code, instructions: live, constants: new Map([...code.constants].filter(([id]) => vectors[id])) };
}
