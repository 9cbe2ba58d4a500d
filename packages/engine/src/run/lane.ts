import { type CallKernel, Control, controlBlock, FINISHED, HALT, Op } from "./protocol.js";

/** Sets one of a lane's counters, and wakes whoever sleeps on it. */
function publish(words: Int32Array, block: number, counter: number, value: number): void {
  Atomics.store(words, block + counter, value);
  if (Atomics.load(words, block + Control.sleepers) > 0) Atomics.notify(words, block + counter);
}

export function finishLane(words: Int32Array, lane: number): void {
  publish(words, controlBlock(lane), Control.barriers, FINISHED);
  publish(words, controlBlock(lane), Control.steps, FINISHED);
}

/** Polls until a word reaches `least`, for at most `spinMs`. */
export function spinUntil(words: Int32Array, index: number, least: number, spinMs: number): boolean {
  if (Atomics.load(words, index) >= least) return true;
  const deadline = performance.now() + spinMs;
  do {
    for (let i = 0; i < 64; i++) if (Atomics.load(words, index) >= least) return true;
  } while (performance.now() < deadline);
  return false;
}

/** A counter of another lane, and the value that is waited for. */
export interface Awaited {
  readonly block: number;
  readonly counter: number;
  readonly least: number;
}

/** Walks one call list. It returns instead of blocking, so the calling thread can run lanes too. */
export class Lane {
  calls = 0;
  /** Why `advance` last returned `"blocked"`. */
  awaited: Awaited = { block: 0, counter: 0, least: 0 };
  readonly #words: Int32Array;
  readonly #lane: number;
  readonly #call: CallKernel;
  readonly #timing: Float64Array | undefined;
  readonly #trips: number[] = [];
  #at: number;
  #barriers = 0;

  constructor(words: Int32Array, lane: number, call: CallKernel) {
    this.#words = words;
    this.#lane = lane;
    this.#call = call;
    this.#at = words[controlBlock(lane) + Control.list];
    const timing = words[controlBlock(lane) + Control.timing];
    this.#timing = timing > 0 ? new Float64Array(words.buffer, timing * 4) : undefined;
  }

  /** Runs until the list ends, another lane keeps it waiting for over `spinMs`, or the clock passes `deadlineMs`. */
  advance(spinMs: number, deadlineMs = Infinity): "done" | "blocked" | "paused" {
    const words = this.#words;
    const block = controlBlock(this.#lane);
    while (Atomics.load(words, HALT) === 0 && words[this.#at] !== Op.end) {
      const at = this.#at;
      switch (words[at]) {
        case Op.call:
          this.#at = this.#callKernel(at);
          if (deadlineMs !== Infinity && performance.now() > deadlineMs) return "paused";
          break;
        case Op.loop:
          this.#trips[words[at + 1]] = 0;
          this.#at += 2;
          break;
        case Op.again:
          this.#at += ++this.#trips[words[at + 1]] < words[at + 2] ? -words[at + 3] : 4;
          break;
        case Op.signal:
          publish(words, block, Control.steps, words[at + 1]);
          this.#at += 2;
          break;
        case Op.skip:
          this.#at += 2;
          break;
        case Op.wait:
          if (!this.#reached(words[at + 1], Control.steps, words[at + 2], spinMs)) return "blocked";
          this.#at += 3;
          break;
        case Op.arrive:
          publish(words, block, Control.barriers, ++this.#barriers);
          this.#at += 1;
          break;
        default:
          for (let other = 0; other < words[block + Control.lanes]; other++) {
            if (!this.#reached(other, Control.barriers, this.#barriers, spinMs)) return "blocked";
          }
          this.#at += 1;
      }
    }
    finishLane(words, this.#lane);
    return "done";
  }

  #reached(lane: number, counter: number, least: number, spinMs: number): boolean {
    if (spinUntil(this.#words, controlBlock(lane) + counter, least, spinMs)) return true;
    this.awaited = { block: controlBlock(lane), counter, least };
    return false;
  }

  #callKernel(at: number): number {
    const words = this.#words;
    const fields = words[at + 3];
    const moves = words[at + 4];
    const args = at + 5;
    let next = args + fields + 1;
    if (moves > 0) {
      for (let i = 0; i < fields; i++) words[args + i] = words[next++];
      for (let i = 0; i < moves; i++, next += 3) {
        words[args + words[next]] += Math.imul(this.#trips[words[next + 1]], words[next + 2]);
      }
    }
    const startMs = this.#timing ? performance.now() : 0;
    this.#call(words[at + 1], args * 4);
    if (this.#timing) this.#timing[words[at + 2]] += performance.now() - startMs;
    this.calls++;
    return next;
  }
}
