import { product, sumOf } from "@tileconv/target";
import { type Chain, runningSums } from "../chain.js";
import type { Node } from "../network/node.js";
import { sameShape } from "../shape.js";
import type { Request } from "./backward.js";

/** A reduction of at least this many terms is kept, since it is small and would be slow to repeat. */
const KEPT_TERMS = 16;
const BISECTIONS = 24;

/** The values that a few cheap functions make of one that is kept anyway, as a normalisation and its ReLU do. */
export function derivedFrom(chain: Chain, kept: ReadonlySet<Node>): Set<Node> {
  const derived = new Set<Node>();
  for (const node of chain.layers.flatMap(({ nodes }) => nodes)) {
    if (node.op !== "map" || !/^(add|sub|mul|relu|min|max)$/.test(node.expression.op)) continue;
    const [from, ...others] = node.inputs.filter(({ shape }) => sameShape(shape, node.shape));
    if (others.length === 0 && (kept.has(from) || derived.has(from))) derived.add(node);
  }
  return derived;
}

/** For each cut, the elements before it that the backward pass reads. */
export const keptBefore = (chain: Chain, kept: ReadonlySet<Node>): number[] =>
  runningSums(chain.layers.map(({ nodes }) => sumOf(nodes, (node) => (kept.has(node) ? product(node.shape) : 0))));

/**
 * The cuts for which the checkpoints up to a segment, and all of that segment, are least at their most. In a pipeline
 * each checkpoint is held for several micro-batches.
 */
export function placeCheckpoints(chain: Chain, kept: ReadonlySet<Node>, heldMicroBatches: number): number[] {
  const [before, end] = [keptBefore(chain, kept), chain.layers.length];
  const crossing = chain.crossingElements().map((elements) => heldMicroBatches * elements);
  const cutsWithin = (most: number): number[] | undefined => {
    const [held, previous] = [[0], [0]];
    for (let cut = 1; cut <= end; cut++) {
      held[cut] = Number.POSITIVE_INFINITY;
      for (let from = cut - 1; from >= 0 && before[cut] - before[from] <= most; from--) {
        const fits = held[from] + before[cut] - before[from] <= most;
        if (fits && held[from] + crossing[cut] <= held[cut])
          [held[cut], previous[cut]] = [held[from] + crossing[cut], from];
      }
    }
    const cuts: number[] = [];
    for (let cut = previous[end]; cut > 0; cut = previous[cut]) cuts.unshift(cut);
    return Number.isFinite(held[end]) ? cuts : undefined;
  };
  let [low, high] = [0, before[end]];
  for (let i = 0; i < BISECTIONS; i++)
    [low, high] = cutsWithin((low + high) / 2) ? [low, (low + high) / 2] : [(low + high) / 2, high];
  return cutsWithin(high) ?? [];
}

/** What is kept across the cuts, and what is not. The last segment goes straight into its backward pass, unless it `waits`. */
export function segmented(
  chain: Chain,
  cuts: readonly number[],
  waits: boolean,
): Pick<Request, "dropped" | "checkpoints"> {
  const checkpoints = new Set(cuts.flatMap((cut) => chain.crossing(cut)));
  const isKept = ({ op, shape, inputs }: Node): boolean =>
    op === "scan" || op === "result" || (op === "reduce" && product(inputs[0].shape) >= KEPT_TERMS * product(shape));
  const layers = waits ? chain.layers : chain.layers.slice(0, Math.max(0, ...cuts));
  return { checkpoints, dropped: new Set(layers.flatMap(({ nodes }) => nodes.filter((node) => !isKept(node)))) };
}
