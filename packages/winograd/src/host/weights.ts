import { type Graph, type Program, sequence, type Tensor } from "@tileconv/graph";
import type { PatchAxis } from "@tileconv/planner";
import { LINE_ELEMS, pointsOf, transform, transformScratch } from "./transform.js";

/**
 * `[groups, taps…, inChannels, outChannels]` as `[groups, taps down, taps across, segments…, inChannels, outChannels]`.
 * @internal
 */
export function inSegments(weights: Tensor, axes: readonly PatchAxis[]): Tensor {
  let view = weights;
  for (const [d, { taps, segments, tapStep }] of axes.entries()) {
    const whole = view.pad(1 + d, 0, segments * taps - view.shape[1 + d]);
    const cut = whole.unflatten(1 + d, tapStep > 1 ? [taps, segments] : [segments, taps]);
    view = cut.moveAxis(tapStep > 1 ? 2 + d : 1 + d, cut.rank - 3);
  }
  return view.flatten(0, axes.length - 1);
}

/**
 * The kernel transform on the host. Takes weights packed as `[groups, panels, down, across, terms…, panel]`, and gives
 * them as `[down, across, groups, panels, terms, panel]` in points: a constant, if they are one.
 * @internal
 */
export function hostWinogradWeights(
  graph: Graph,
  { name, packed, axes, constant }: { name: string; packed: Tensor; axes: readonly PatchAxis[]; constant: boolean },
): { transformed: Tensor; program: Program } {
  const input = packed.flatten(4, packed.rank - 1).moveAxis(4, 2);
  const [groups, panels, terms] = input.shape;
  const panel = input.shape[5];
  const transformed = graph.addVariable({
    name: `${name}/transformed weights`,
    shape: [...pointsOf(axes), groups, panels, terms, panel],
    lifetime: constant ? "constant" : "temporary",
  });
  const output = transformed.transpose([2, 3, 4, 0, 1, 5]);
  const share = Math.max(LINE_ELEMS, Math.ceil(terms / graph.tiles));
  const steps = Array.from({ length: Math.ceil(terms / share) }, (_, tile) => {
    const part = (tensor: Tensor): Tensor => tensor.slice(2, tile * share, Math.min(terms, (tile + 1) * share));
    const scratch = transformScratch(graph, name, axes, share * panel);
    return transform(graph, { name, tile, axes }, "kernel", { input: part(input), output: part(output), scratch });
  });
  return { transformed, program: sequence(steps) };
}
