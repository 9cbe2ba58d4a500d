// A thread that has finished can take over trips of another's loop. These say when a step is worth cutting into more.
import { product } from "@tileconv/graph";
import type { HostPlan, PatchAxis } from "@tileconv/planner";
import type { Block } from "./blocks.js";

/** With this many, a thread that has finished waits for a few per cent of a layer at most. */
const ENOUGH_TRIPS = 16;
/** Some 60 µs. Whoever takes over a panel of channels must first fetch all of the step's input from another core. */
const MIN_PANEL_MACS = 3e6;
/** A row of Winograd's points has its own input. */
const MIN_ROW_MACS = 1.5e6;
/** A weight takes as long to come from memory as to be used this often. */
const LEAST_USES = 12;

/** Into how many pieces to cut each of `trips` steps of the direct method. */
export function finerSteps({ tilesUsed }: HostPlan, { weights, stored }: Block, trips: number): number {
  if (tilesUsed === 1) return 1;
  const macs = weights.elements * Math.max(LEAST_USES, product(stored.output.shape.slice(1, -1)));
  return Math.max(1, Math.floor(Math.min(ENOUGH_TRIPS / trips, macs / MIN_PANEL_MACS)));
}

export function worthSharingRows(
  { tilesUsed }: HostPlan,
  { weights, windows }: Block,
  axes: readonly PatchAxis[],
): boolean {
  const patches = product(windows.shape.slice(1, 2 + 2 * axes.length));
  return (
    tilesUsed > 1 &&
    weights.shape[0] > 1 &&
    product(weights.shape.slice(1)) * Math.max(LEAST_USES, patches) >= MIN_ROW_MACS
  );
}
