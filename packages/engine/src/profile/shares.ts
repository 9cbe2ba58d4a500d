import { regionAt, type VariableMapping } from "@tileconv/graph";

/** One axis of a strided box. `pairedStride` follows the same positions through another variable. */
export interface Axis {
  readonly count: number;
  readonly stride: number;
  readonly pairedStride?: number;
}

/** A share is `count` positions of the axis at `level`, with all of the axes inside it. */
export type ShareVisitor = (tile: number, level: number, count: number, pairedOffset: number) => void;

/**
 * Cuts a strided box at the edges of a mapping's regions. `axes` are one or more, innermost first, with positive
 * strides. Whatever lies in one region is taken in one step, so the cost follows the shares and not the elements.
 */
export function forEachShare(mapping: VariableMapping, begin: number, axes: readonly Axis[], visit: ShareVisitor) {
  const { bounds, tiles } = mapping;
  const innerExtents = [1];
  for (const { count, stride } of axes) innerExtents.push(innerExtents[innerExtents.length - 1] + (count - 1) * stride);
  let region = 0;
  const walk = (level: number, base: number, pairedBase: number): void => {
    const { count, stride, pairedStride = 0 } = axes[level];
    for (let i = 0; i < count; ) {
      const first = base + i * stride;
      if (first >= bounds[region + 1] && first < bounds[region + 2]) region++;
      else if (first < bounds[region] || first >= bounds[region + 1]) region = regionAt(mapping, first);
      const whole = Math.min(count - i, Math.floor((bounds[region + 1] - innerExtents[level] - first) / stride) + 1);
      if (whole > 0) visit(tiles[region], level, whole, pairedBase + i * pairedStride);
      else walk(level - 1, first, pairedBase + i * pairedStride);
      i += Math.max(1, whole);
    }
  };
  walk(axes.length - 1, begin, 0);
}

/** The elements in one position of each axis, and last in the whole box. */
export function innerSizes(axes: readonly Axis[]): number[] {
  const sizes = [1];
  for (const { count } of axes) sizes.push(sizes[sizes.length - 1] * count);
  return sizes;
}
