import { type ChipTarget, codeBytes, stackBytes } from "@tileconv/target";
import type { StepCost } from "./step-cost.js";
import { sum } from "./tally.js";

/** What a program takes of each tile throughout, beside its tensors. */
export interface Overheads {
  readonly code: Float64Array;
  readonly stacks: Float64Array;
  /** Worklists included. */
  readonly vertexState: Float64Array;
  /** On all tiles: the stacks, the codelets' code and its rounding, which any program has. */
  readonly fixedBytes: number;
}

/**
 * A step that runs again adds only its call, and so does a whole layer that is like another. Where the same two layers
 * have followed each other before, they are taken to lie in one outlined block, and the second adds nothing.
 */
function callCount(steps: readonly StepCost[]): number {
  const followers = new Map<object | undefined, Set<object>>();
  return steps.filter(({ source, call }, i) => {
    const before = steps[i - 1];
    const known = followers.get(before?.source) ?? new Set();
    const isRepeated = known.has(source);
    followers.set(before?.source, known.add(source));
    return !call || (call !== before?.call && !isRepeated);
  }).length;
}

/** A loop's body counts once. */
export function overheadsOf(chip: ChipTarget, steps: readonly StepCost[]): Overheads {
  const [exchangePieces, codelets, vertexState] = [0, 1, 2].map(() => new Float64Array(chip.tiles));
  const hasCodelet = new Map<string, Uint8Array>();
  for (const { vertices, copies, exchangePieces: pieces } of new Map(
    steps.map((step) => [step.source, step]),
  ).values()) {
    for (let tile = 0; tile < chip.tiles; tile++) {
      exchangePieces[tile] += pieces[tile];
      vertexState[tile] += vertices.stateBytes[tile] + copies[tile] * chip.overheadBytes.statePerCopy;
    }
    for (const { name, verticesByTile } of vertices.codelets) {
      const has = hasCodelet.get(name) ?? new Uint8Array(chip.tiles);
      hasCodelet.set(name, has);
      for (let tile = 0; tile < chip.tiles; tile++) {
        if (has[tile] || verticesByTile[tile] === 0) continue;
        has[tile] = 1;
        codelets[tile]++;
      }
    }
  }
  const calls = callCount(steps);
  const code = codelets.map((count, tile) =>
    codeBytes(chip, { codelets: count, steps: calls, exchangePieces: exchangePieces[tile] }),
  );
  const stacks = new Float64Array(chip.tiles).fill(stackBytes(chip));
  const { codePerStep, codePerExchangePiece } = chip.overheadBytes;
  const ownCode = chip.tiles * calls * codePerStep + sum(exchangePieces) * codePerExchangePiece;
  return { code, stacks, vertexState, fixedBytes: sum(stacks) + sum(code) - ownCode };
}
