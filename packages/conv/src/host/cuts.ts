import { createLoop, type Loop, type Program, repeat, sequence, type Tensor } from "@tileconv/graph";

/** An axis of the work, which is cut only between whole grains. The last grain may be short. */
export interface WorkAxis {
  readonly size: number;
  readonly grain: number;
}

/** `grains` grains from `first`; with a loop, as many again on each trip. */
export interface Cut {
  readonly first: number;
  readonly grains: number;
  readonly loop?: Loop;
}

/** A cut of a tensor's axis, on which a grain has `grain` positions. */
export function take(tensor: Tensor, axis: number, { first, grains, loop }: Cut, grain = 1): Tensor {
  const end = Math.min(tensor.shape[axis], (first + grains * (loop?.count ?? 1)) * grain);
  const stretch = tensor.slice(axis, first * grain, end);
  return loop ? stretch.unflatten(axis, [loop.count, grains * grain]).at(loop, axis) : stretch;
}

/** The part of each thread, as even as can be. Those that would be empty are left out. */
export function tileCuts(axes: readonly WorkAxis[], splits: readonly number[]): Cut[][] {
  let tiles: Cut[][] = [[]];
  for (const [a, { size, grain }] of axes.entries()) {
    const grains = Math.ceil(size / grain);
    const parts = Math.min(splits[a], grains);
    const edge = (part: number): number => Math.floor((part * grains) / parts);
    const cuts = Array.from({ length: parts }, (_, part) => ({
      first: edge(part),
      grains: edge(part + 1) - edge(part),
    }));
    tiles = tiles.flatMap((outer) => cuts.map((cut) => [...outer, cut]));
  }
  return tiles;
}

/** Goes through the axes in `steps` steps each: the equal steps as a loop, and a shorter last one after it. */
export function inSteps(
  axes: readonly WorkAxis[],
  steps: readonly number[],
  body: (cuts: readonly Cut[]) => Program,
  outer: readonly Cut[] = [],
): Program {
  if (outer.length === axes.length) return body(outer);
  const { size, grain } = axes[outer.length];
  const total = Math.ceil(size / grain);
  const grains = Math.ceil(total / steps[outer.length]);
  const whole = Math.floor(size / (grains * grain));
  const inner = (cut: Cut): Program => inSteps(axes, steps, body, [...outer, cut]);
  const parts: Program[] = [];
  if (whole === 1) parts.push(inner({ first: 0, grains }));
  if (whole > 1) {
    const loop = createLoop(whole);
    parts.push(repeat(loop, inner({ first: 0, grains, loop })));
  }
  if (whole * grains < total) parts.push(inner({ first: whole * grains, grains: total - whole * grains }));
  return sequence(parts);
}
