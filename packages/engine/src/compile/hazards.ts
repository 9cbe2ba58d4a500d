import { type Footprint, overlaps, type Variable } from "@tileconv/graph";
import { overTrips } from "../over-trips.js";
import { SHARED } from "./liveness.js";
import type { Prepared } from "./prepare.js";
import { type Step, taskSteps } from "./task.js";

/** Memory that a lane touches in one step, by absolute address, so that reuse shows up as a conflict too. */
export interface Accesses {
  readonly reads: Footprint[];
  readonly writes: Footprint[];
}

/** Beyond this many areas in a step, comparing them costs more than the waiting that it could save. */
const MAX_AREAS = 48;

function coarsened(areas: Footprint[]): Footprint[] {
  if (areas.length <= MAX_AREAS) return areas;
  const begin = areas.reduce((least, area) => Math.min(least, area.begin), Infinity);
  const end = areas.reduce((most, area) => Math.max(most, area.end), 0);
  return [{ begin, end, runElems: end - begin, repeats: [] }];
}

/** The variables whose memory two lanes might both use: not a lane's own scratch, nor what the program only reads. */
export function contestedVariables({ steps, lives }: Pick<Prepared, "steps" | "lives">): Set<Variable> {
  const contested = new Set<Variable>();
  for (const { operands } of taskSteps(steps).flatMap(({ tasks }) => tasks)) {
    for (const { variable, writes } of operands) {
      if (variable.lifetime === "temporary" ? lives.get(variable)?.lane === SHARED : writes) contested.add(variable);
    }
  }
  return contested;
}

/** What each lane that works in a step touches of the contested variables, over all the trips of its loops. */
export function accessesByLane(
  step: Step,
  contested: ReadonlySet<Variable>,
  addressOf: (variable: Variable) => number,
): Map<number, Accesses> {
  const lanes = new Map<number, Accesses>();
  for (const { lane, operands } of taskSteps([step]).flatMap(({ tasks }) => tasks)) {
    const accesses = lanes.get(lane) ?? { reads: [], writes: [] };
    lanes.set(lane, accesses);
    for (const { variable, area, advances, reads, writes } of operands) {
      if (!(reads || writes) || !contested.has(variable)) continue;
      (writes ? accesses.writes : accesses.reads).push(overTrips(area, advances, addressOf(variable)));
    }
  }
  for (const [lane, { reads, writes }] of lanes)
    lanes.set(lane, { reads: coarsened(reads), writes: coarsened(writes) });
  return lanes;
}

function meet(some: readonly Footprint[], others: readonly Footprint[]): boolean {
  for (const a of some) for (const b of others) if (a.begin < b.end && b.begin < a.end && overlaps(a, b)) return true;
  return false;
}

export function conflict(a: Accesses, b: Accesses): boolean {
  return meet(a.writes, b.reads) || meet(a.reads, b.writes) || meet(a.writes, b.writes);
}
