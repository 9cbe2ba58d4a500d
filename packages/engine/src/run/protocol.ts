import type { KernelImage, KernelMemory } from "@tileconv/jit";

/**
 * The instructions of a call list. Lists lie in the pool's memory, so a call's arguments are passed where they stand.
 * - `call kernel step fields moves`, then the arguments. If any move, their first values follow, and then
 *   `field loop strideBytes` for each move.
 * - `loop depth` starts a loop, and `again depth trips distance` ends it.
 * - `signal count` says that the lane has finished that many steps; `skip count` is one that nobody waits for.
 * - `wait lane count` waits for a signal. `arrive` and `waitForAll` make a barrier.
 */
export const Op = {
  end: 0,
  call: 1,
  loop: 2,
  again: 3,
  signal: 4,
  skip: 5,
  wait: 6,
  arrive: 7,
  waitForAll: 8,
} as const;

/** Set to stop every lane at its next call. It is the first word of memory, on a line that is otherwise never written. */
export const HALT = 0;

/** Each of these `int64`s moves one variable, for native code, to an array that the caller has lent. Between runs they are 0. */
export const SHIFTS = { firstByte: 128, count: 16 } as const;

/** Each lane has four cache lines, so that what it publishes never shares a line, or a prefetched pair, with its orders. */
export const LANE_WORDS = 64;

/** The words of a lane's control block. */
export const Control = {
  steps: 0,
  barriers: 1,
  /** Threads asleep on `steps` or `barriers`. */
  sleepers: 2,
  /** Changes whenever there is a job or a message for the worker. */
  bell: 32,
  asleep: 33,
  messages: 34,
  job: 35,
  image: 36,
  list: 37,
  lanes: 38,
  /** Where to add up each step's milliseconds, or 0. */
  timing: 39,
  pages: 40,
  spinMicroseconds: 41,
} as const;

/** A lane that has ended, well or badly, has passed every step and barrier. */
export const FINISHED = 0x7fffffff;

export const PAGE_WORDS = 16_384;

export function controlBlock(lane: number): number {
  return (lane + 1) * LANE_WORDS;
}

export type Message =
  | { readonly kind: "start"; readonly memory: KernelMemory; readonly lane: number }
  | { readonly kind: "load"; readonly id: number; readonly image: KernelImage }
  | { readonly kind: "unload"; readonly id: number };

export type CallKernel = (kernel: number, argumentsByteOffset: number) => void;
