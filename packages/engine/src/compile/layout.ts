import type { Variable } from "@tileconv/graph";
import { type Life, SHARED } from "./liveness.js";

/** Variables begin on a cache line. */
export const LINE_WORDS = 16;

export function wholeLines(words: number): number {
  return Math.ceil(words / LINE_WORDS) * LINE_WORDS;
}

/** Variables placed in one stretch of memory. */
export interface Layout {
  readonly offsets: ReadonlyMap<Variable, number>;
  readonly words: number;
}

/** Variables one after another, with `guardWords` around each. */
export function layOutInOrder(variables: Iterable<Variable>, guardWords: number): Layout {
  const offsets = new Map<Variable, number>();
  let words = guardWords;
  for (const variable of variables) {
    offsets.set(variable, words);
    words += wholeLines(variable.elements) + guardWords;
  }
  return { offsets, words };
}

interface Bundle extends Life {
  readonly variables: Variable[];
  words: number;
  offset: number;
}

/** Placed bundles are filed under stretches of this many steps, so that a long program is not searched whole for each. */
const PERIOD_STEPS = 256;

/** Places the largest first, each in the lowest gap among those that live at the same time. */
function pack(bundles: Bundle[]): number {
  const periodOf = (step: number): number => Math.floor(step / PERIOD_STEPS);
  const [beginning, continuing]: Bundle[][][] = [[], []];
  let words = 0;
  for (const bundle of bundles.sort((a, b) => b.words - a.words)) {
    const [first, last] = [periodOf(bundle.first), periodOf(bundle.last)];
    const nearby = (continuing[first] ?? []).concat(...beginning.slice(first, last + 1).filter(Boolean));
    const neighbours = nearby.filter((other) => other.first <= bundle.last && bundle.first <= other.last);
    for (const other of neighbours.sort((a, b) => a.offset - b.offset)) {
      if (other.offset >= bundle.offset + bundle.words) break;
      bundle.offset = Math.max(bundle.offset, other.offset + other.words);
    }
    for (let period = first; period <= last; period++) {
      const files = period === first ? beginning : continuing;
      files[period] ??= [];
      files[period].push(bundle);
    }
    words = Math.max(words, bundle.offset + bundle.words);
  }
  return words;
}

/**
 * Lets temporaries whose lives do not meet share memory. Each lane's scratch has an area of its own, so that reusing it
 * neither makes threads wait for each other nor moves lines between their caches.
 */
export function layOutByLiveness(lives: ReadonlyMap<Variable, Life>, threaded: boolean): Layout {
  // A chip has many variables that live and die together; bundling them keeps the packing quick.
  const areas = new Map<number, Map<string, Bundle>>();
  for (const [variable, life] of lives) {
    const lane = threaded ? life.lane : SHARED;
    const area = areas.get(lane) ?? new Map<string, Bundle>();
    const key = `${life.first} ${life.last}`;
    const bundle = area.get(key) ?? { ...life, variables: [], words: 0, offset: 0 };
    bundle.variables.push(variable);
    bundle.words += wholeLines(variable.elements);
    areas.set(lane, area.set(key, bundle));
  }
  const offsets = new Map<Variable, number>();
  let words = 0;
  for (const area of areas.values()) {
    const bundles = [...area.values()];
    const size = pack(bundles);
    for (const bundle of bundles) {
      for (const [variable, offset] of layOutInOrder(bundle.variables, 0).offsets) {
        offsets.set(variable, words + bundle.offset + offset);
      }
    }
    words += size;
  }
  return { offsets, words };
}

/** A layout that begins with an area of `scratchWords` for each lane. */
export interface ScratchLayout extends Layout {
  readonly scratchWords: number;
}

/** Puts equal areas in front of a layout. Each set of variables has a lane's area to itself while it lives. */
export function withScratchAreas(
  rest: Layout,
  lanes: number,
  sets: readonly { readonly lane: number; readonly scratch: Iterable<Variable> }[],
): ScratchLayout {
  const layouts = sets.map(({ scratch }) => layOutInOrder(scratch, 0));
  const scratchWords = layouts.reduce((most, { words }) => Math.max(most, words), 0);
  const offsets = new Map<Variable, number>();
  const place = (layout: Layout, area: number): void => {
    for (const [variable, offset] of layout.offsets) offsets.set(variable, area * scratchWords + offset);
  };
  for (const [i, layout] of layouts.entries()) place(layout, sets[i].lane);
  place(rest, lanes);
  return { offsets, words: lanes * scratchWords + rest.words, scratchWords };
}
