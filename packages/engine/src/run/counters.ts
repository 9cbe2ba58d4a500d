// The words through which lanes wait for each other, and hand each other trips.
import { Control, controlBlock, FINISHED } from "./protocol.js";

/** More trips than an offer has, with room to count on. */
const ALL_RETURNED = 2 ** 30;

function wake(words: Int32Array, block: number, counter: number): void {
  if (Atomics.load(words, block + Control.sleepers) > 0) Atomics.notify(words, block + counter);
}

/** Sets one of a lane's counters, and wakes whoever sleeps on it. */
export function publish(words: Int32Array, block: number, counter: number, value: number): void {
  Atomics.store(words, block + counter, value);
  wake(words, block, counter);
}

export function finishLane(words: Int32Array, lane: number): void {
  Atomics.store(words, controlBlock(lane) + Control.unclaimed, 0);
  Atomics.store(words, controlBlock(lane) + Control.released, 1);
  publish(words, controlBlock(lane), Control.barriers, FINISHED);
  publish(words, controlBlock(lane), Control.steps, FINISHED);
}

/** Polls for at most `spinMs`, until a word reaches `least`, or until the word `offer` is above 0. */
export function spinUntil(
  words: Int32Array,
  index: number,
  least: number,
  spinMs: number,
  offer?: number,
): "reached" | "offered" | "late" {
  if (Atomics.load(words, index) >= least) return "reached";
  const deadline = performance.now() + spinMs;
  do {
    for (let i = 0; i < 64; i++) {
      if (Atomics.load(words, index) >= least) return "reached";
      if (offer !== undefined && Atomics.load(words, offer) > 0) return "offered";
    }
  } while (performance.now() < deadline);
  return "late";
}

/** Each lane counts its own trips, so other threads touch the count only when they have nothing else to do. */
export function openOffer(words: Int32Array, block: number, at: number, trips: number): void {
  words[block + Control.offer] = at;
  words[block + Control.taken] = 0;
  Atomics.store(words, block + Control.returned, 0);
  Atomics.store(words, block + Control.unclaimed, trips);
  wake(words, block, Control.steps);
}

/** If this succeeds the offer stays open until the trip has ended, so its other words can then be trusted. */
export function claimTrip(words: Int32Array, block: number): boolean {
  return Atomics.load(words, block + Control.unclaimed) > 0 && Atomics.sub(words, block + Control.unclaimed, 1) > 0;
}

export function returnTrip(words: Int32Array, block: number): void {
  Atomics.add(words, block + Control.returned, 1);
  wake(words, block, Control.returned);
}

/** After a halt, a lane must not wait for trips that will never end. */
export function abandonTrips(words: Int32Array, lane: number): void {
  publish(words, controlBlock(lane), Control.returned, ALL_RETURNED);
}
