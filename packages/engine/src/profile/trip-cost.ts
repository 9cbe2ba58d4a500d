import type { Advance, Loop } from "@tileconv/graph";
import type { ChipTarget } from "@tileconv/target";
import type { ExchangeCost } from "./exchange.js";

/** The trip that each loop is on; 0 for those not listed. */
export type Trip = ReadonlyMap<Loop, number>;

export function shiftOf(advances: readonly Advance[], trip: Trip): number {
  let shift = 0;
  for (const { loop, strideElems } of advances) shift += (trip.get(loop) ?? 0) * strideElems;
  return shift;
}

/** What one execution of a step costs. */
export interface TripCost {
  /** By tile, with its on-tile copies. */
  readonly computeCycles: Float64Array;
  /** The exchanges before and after the compute phase. */
  readonly exchanges: readonly ExchangeCost[];
  /** By tile: memory that holds data in transit. */
  readonly bufferBytes: Float64Array;
}

/** Worker cycles to start a copy or a fill: those that PopLibs gives for its cast. */
const COPY_SETUP_WORKER_CYCLES = 26;
/** The least that a contiguous run costs, however short: PopLibs' planner charges this per element of a rearrangement. */
const RUN_CYCLES = 1.25;

/** The copies that the tiles make in their own memory during one step. */
export class OnTileCopies {
  readonly #chip: ChipTarget;
  readonly #cycles: Float64Array;

  constructor(chip: ChipTarget) {
    this.#chip = chip;
    this.#cycles = new Float64Array(chip.tiles);
  }

  /** Runs shorter than a load cannot be put in place by the exchange: they arrive packed, and are then spread out. */
  isFineGrained(runBytes: number): boolean {
    return runBytes < this.#chip.dataPathBits / 8;
  }

  add(tile: number, bytes: number, runBytes = Number.POSITIVE_INFINITY): void {
    this.#cycles[tile] += Math.max(bytes / this.#chip.memcpyBytesPerCycle, (RUN_CYCLES * bytes) / runBytes);
  }

  cycles(): Float64Array {
    const setup = COPY_SETUP_WORKER_CYCLES * this.#chip.workers;
    return this.#cycles.map((cycles) => (cycles > 0 ? setup + Math.ceil(cycles) : 0));
  }
}
