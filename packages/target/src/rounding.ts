import type { ElementType, QuarterFormat } from "./element-type.js";

/** The values of a narrow type: their spacing, and what lies beyond the largest. */
interface Grid {
  /** The spacing of values in [1, 2). */
  readonly epsilon: number;
  readonly smallestNormal: number;
  readonly largest: number;
  /** Quarter has neither infinities nor a negative zero. */
  readonly ieee: boolean;
}

function gridOf(type: "half" | "quarter", { format, scale }: QuarterFormat): Grid {
  if (type === "half") return { epsilon: 2 ** -10, smallestNormal: 2 ** -14, largest: 65504, ieee: true };
  if ((format !== "F143" && format !== "F152") || !Number.isInteger(scale) || scale < -32 || scale > 31) {
    throw new RangeError(`quarter format ${format} with scale ${scale}: use F143 or F152 and a scale from -32 to 31`);
  }
  const unit = 2 ** scale;
  return format === "F143"
    ? { epsilon: 1 / 8, smallestNormal: unit / 128, largest: 240 * unit, ieee: false }
    : { epsilon: 1 / 4, smallestNormal: unit / 32768, largest: 57344 * unit, ieee: false };
}

const TWO_TO_52 = 4_503_599_627_370_496;

function snap(value: number, grid: Grid): number {
  const size = Math.abs(value);
  let rounded: number;
  if (size < grid.smallestNormal) {
    // Adding a number whose last bit is worth one subnormal makes the addition round to that spacing.
    const shift = grid.smallestNormal * grid.epsilon * TWO_TO_52;
    rounded = size + shift - shift;
  } else if (size <= 2 * grid.largest) {
    // Veltkamp's splitting keeps the leading bits, ties to even.
    const scaled = size * (grid.epsilon * TWO_TO_52 + 1);
    rounded = scaled - (scaled - size);
  } else if (Number.isFinite(size)) rounded = size;
  else return grid.ieee ? value : Number.NaN;
  if (rounded > grid.largest) rounded = grid.ieee ? Number.POSITIVE_INFINITY : grid.largest;
  if (rounded === 0) return grid.ieee ? value * 0 : 0;
  return value < 0 ? -rounded : rounded;
}

/**
 * The nearest value of `type`, ties to even. Half overflows to infinity. Quarter (F143 at scale 0 unless told)
 * saturates finite values, turns infinities into NaN and has no negative zero.
 */
export function roundTo(
  value: number,
  type: ElementType,
  quarter: QuarterFormat = { format: "F143", scale: 0 },
): number {
  return type === "float" ? Math.fround(value) : snap(value, gridOf(type, quarter));
}

/** Applies {@link roundTo} to every element, in place, and returns the array. */
export function roundArrayTo(
  values: Float32Array,
  type: ElementType,
  quarter: QuarterFormat = { format: "F143", scale: 0 },
): Float32Array {
  if (type === "float") return values;
  const grid = gridOf(type, quarter);
  for (let i = 0; i < values.length; i++) values[i] = snap(values[i], grid);
  return values;
}
