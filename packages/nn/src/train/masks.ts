// Dropout's masks are hashes of a batch's seed and an element's place. So they are the same on every target, and the
// backward pass works them out again instead of keeping them.
import { apply } from "../network/elementwise.js";
import type { Layer } from "../network/layer.js";
import type { Composite, Node, Source } from "../network/node.js";
import { filled } from "../shape.js";

/** The shifts and multipliers of MurmurHash3's finaliser, by Austin Appleby. */
const ROUNDS = [
  [16, 0x85ebca6b],
  [13, 0xc2b2ae35],
] as const;

/** 32 bits that look unrelated for any two lists of 32-bit numbers. */
export const hashOf = (...words: number[]): number =>
  words.reduce((hash, word) => {
    const mixed = ROUNDS.reduce((x, [shift, factor]) => Math.imul(x ^ (x >>> shift), factor), hash + word);
    return (mixed ^ (mixed >>> 16)) >>> 0;
  }, 0x9e3779b9);

/** `x` with elements dropped and the rest scaled up. `ordinal` tells a network's dropouts apart. */
export function masked(layer: Layer, { axes, rate = 0, parts: { x } }: Composite, seed: Node, ordinal: number): Node {
  // Each axis adds a number for each position. The channels come last, so that what is stored is small, and broadcasts along them.
  const sum = axes
    .toSorted((a, b) => Number(a === 1) - Number(b === 1))
    .reduce(
      (earlier, axis) => {
        const table = new Uint32Array(x.shape[axis]).map((_, i) => hashOf(ordinal, axis, i));
        return apply(layer, "add", earlier, layer.constant(table, filled(x.shape.length, 1).with(axis, table.length)));
      },
      apply(layer, "add", seed, hashOf(ordinal)),
    );
  const hash = ROUNDS.reduce(
    (word, [shift, factor]) =>
      apply(layer, "mul", apply(layer, "xor", word, apply(layer, "shiftRight", word, shift)), factor),
    sum,
  );
  const isKept = apply(layer, "greaterOrEqual", hash, Math.floor(rate * 2 ** 32));
  return apply(layer, "where", isKept, apply(layer, "mul", x, 1 / (1 - rate)), 0);
}

/** A scan's body has no seed. */
export function refuseRecurrentDropout({ nodes, composites }: Source): void {
  const within = (node: Node): Node[] =>
    node.op === "scan" ? node.body.nodes.flatMap((inner) => [inner, ...within(inner)]) : [];
  const found = nodes.flatMap(within).find((node) => composites.get(node)?.kind === "dropout");
  if (found) throw new TypeError(`${found.name}: a dropout cannot be inside a scan: put it before or after`);
}
