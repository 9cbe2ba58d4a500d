import type { Timing } from "./contest.js";

/** Which back end meets which peer. `relaxed` is `wasm` in another Node, one with relaxed multiply-add; `chromium` is `wasm` in a page. */
export type Column = "native" | "wasm" | "relaxed" | "chromium";

/** One workload in one column. */
export interface Comparison {
  readonly row: string;
  readonly workload: string;
  readonly column: Column;
  readonly peer: Timing;
  readonly ours: Timing;
  /** Other back ends, other peers, and ours on one thread. */
  readonly others: readonly Timing[];
}

export type Goal = { readonly atLeast: number } | { readonly atMost: number };

export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly unit: "×" | "%" | "ms" | "s" | "MiB" | "GFLOP/s" | "";
  readonly goal?: Goal;
  readonly note?: string;
}

export interface Results {
  readonly formatVersion: 1;
  readonly machine: Readonly<Record<string, string>>;
  readonly comparisons: Comparison[];
  readonly figures: Figure[];
  /** What could not be measured for want of data. */
  readonly skipped: string[];
  /** Errors and wrong answers. */
  readonly failures: string[];
}

export function ratioOf({ peer, ours }: Comparison): number {
  return peer.ms / ours.ms;
}

export function meetsGoal({ value, goal }: Figure): boolean {
  return !goal || ("atLeast" in goal ? value >= goal.atLeast : value <= goal.atMost);
}
