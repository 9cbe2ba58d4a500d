import { median } from "./statistics.js";

/** Long enough for caches and threads to wake, short enough that the machine's speed drifts little between turns. */
const TURN_MS = 60;

export async function timed<T>(work: () => T | Promise<T>): Promise<{ result: T; ms: number }> {
  const start = performance.now();
  const result = await work();
  return { result, ms: performance.now() - start };
}

/** Repeats `run` for one turn, and gives the median time of a call in milliseconds. */
export async function timeTurn(run: () => unknown): Promise<number> {
  const times: number[] = [];
  const end = performance.now() + TURN_MS;
  do times.push((await timed(run)).ms);
  while (performance.now() < end);
  return median(times);
}

/** Gives each of `turns` its turn, `rounds` times over, and keeps each one's best time. */
export async function bestOfRounds(turns: readonly (() => Promise<number>)[], rounds: number): Promise<number[]> {
  const best = turns.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < rounds; round++) {
    for (const [index, turn] of turns.entries()) best[index] = Math.min(best[index], await turn());
  }
  return best;
}
