import type { Instruction, KernelCode } from "./ir.js";

/** The positions that a pointer takes at one place in the code, over all trips of the loops around it. */
interface Reach {
  readonly field: number;
  readonly lowElems: number;
  readonly highElems: number;
}

/** What a whole loop does to one pointer, relative to its position on entry. */
interface Travel {
  /** The least and greatest positions at which a trip starts. */
  readonly lowElems: number;
  readonly highElems: number;
  readonly netElems: number;
}

/** What one trip does to one pointer. */
interface Trip {
  constantElems: number;
  readonly tableStarts: number[];
}

/**
 * Throws unless every access lies inside its field. Loop counters are independent of each other, so the ranges
 * found are exact: a kernel is refused only if some trip would really stray.
 */
export function checkBounds(code: KernelCode): void {
  const travels = measureLoops(code);
  const reaches: Reach[] = [];
  const exits: [number, Reach][][] = [];
  for (const instruction of code.instructions) {
    const { op, pointer, offsetElems } = instruction;
    if (op === "load" || op === "broadcast" || op === "store") checkAccess(code, instruction, reaches[pointer]);
    else if (op === "pointer") {
      reaches[pointer] = { field: instruction.immediate, lowElems: offsetElems, highElems: offsetElems };
    } else if (op === "fork") reaches[pointer] = widen(reaches[instruction.source], offsetElems, offsetElems);
    else if (op === "step") reaches[pointer] = widen(reaches[pointer], offsetElems, offsetElems);
    else if (op === "loop") {
      const exit: [number, Reach][] = [];
      for (const [moved, { lowElems, highElems, netElems }] of travels.get(instruction) ?? []) {
        exit.push([moved, widen(reaches[moved], netElems, netElems)]);
        reaches[moved] = widen(reaches[moved], lowElems, highElems);
      }
      exits.push(exit);
    } else if (op === "end") for (const [moved, reach] of exits.pop() ?? []) reaches[moved] = reach;
    // A table step comes after the last access of its trip, so only its loop's travel matters.
  }
}

function widen({ field, lowElems, highElems }: Reach, byLowElems: number, byHighElems: number): Reach {
  return { field, lowElems: lowElems + byLowElems, highElems: highElems + byHighElems };
}

function checkAccess(code: KernelCode, access: Instruction, reach: Reach): void {
  const field = code.fields[reach.field];
  const stores = access.op === "store";
  if (stores && field.access === "read") {
    throw new RangeError(`kernel ${code.name} writes to field ${field.name}, which it may only read`);
  }
  const first = reach.lowElems + access.offsetElems;
  const last = reach.highElems + access.offsetElems + access.immediate - 1;
  if (!(first >= 0 && last < field.extentElems)) {
    throw new RangeError(
      `kernel ${code.name} ${stores ? "writes" : "reads"} element ${first < 0 ? first : last} of field ${field.name}, ` +
        `which has ${field.extentElems} elements`,
    );
  }
  access.lowestElems = reach.lowElems;
}

/** For each loop, the travel of the pointers that were made before it and move inside it. */
function measureLoops(code: KernelCode): Map<Instruction, Map<number, Travel>> {
  const travels = new Map<Instruction, Map<number, Travel>>();
  const open: { loop: Instruction; trips: Map<number, Trip> }[] = [];
  const depthMade: number[] = [];
  const tripOf = (pointer: number): Trip => {
    const still: Trip = { constantElems: 0, tableStarts: [] };
    if (depthMade[pointer] === open.length) return still;
    const { trips } = open[open.length - 1];
    if (!trips.has(pointer)) trips.set(pointer, still);
    return trips.get(pointer) ?? still;
  };
  for (const instruction of code.instructions) {
    const { op, pointer, offsetElems } = instruction;
    if (op === "pointer" || op === "fork") depthMade[pointer] = open.length;
    else if (op === "step") tripOf(pointer).constantElems += offsetElems;
    else if (op === "tableStep") tripOf(pointer).tableStarts.push(offsetElems);
    else if (op === "loop") open.push({ loop: instruction, trips: new Map() });
    else if (op === "end") {
      const [{ loop, trips }] = open.splice(-1);
      const moves = new Map([...trips].map(([moved, trip]) => [moved, repeat(trip, loop.immediate, code.tables)]));
      travels.set(loop, moves);
      for (const [moved, { netElems }] of moves) tripOf(moved).constantElems += netElems;
    }
  }
  return travels;
}

function repeat({ constantElems, tableStarts }: Trip, count: number, tables: Int32Array): Travel {
  if (tableStarts.length === 0) {
    const last = (count - 1) * constantElems;
    return { lowElems: Math.min(0, last), highElems: Math.max(0, last), netElems: count * constantElems };
  }
  const travel = { lowElems: 0, highElems: 0, netElems: 0 };
  for (let trip = 0; trip < count; trip++) {
    travel.lowElems = Math.min(travel.lowElems, travel.netElems);
    travel.highElems = Math.max(travel.highElems, travel.netElems);
    travel.netElems += constantElems;
    for (const start of tableStarts) travel.netElems += tables[start + trip];
  }
  return travel;
}
