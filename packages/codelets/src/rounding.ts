import type { KernelBuilder, Vector } from "@tileconv/jit";
import type { ElementType, QuarterFormat } from "@tileconv/target";

const SIGN_BIT = 0x8000_0000;
const EXPONENT_BITS = 0x7f80_0000;
const FLOAT_FRACTION_BITS = 23;

interface NarrowFormat {
  readonly fractionBits: number;
  readonly smallestNormal: number;
  readonly largest: number;
}

const HALF: NarrowFormat = { fractionBits: 10, smallestNormal: 6.103515625e-5, largest: 65_504 };

function quarter({ format, scale }: QuarterFormat): NarrowFormat {
  return format === "F143"
    ? { fractionBits: 3, smallestNormal: 2 ** (scale - 7), largest: 240 * 2 ** scale }
    : { fractionBits: 2, smallestNormal: 2 ** (scale - 15), largest: 57_344 * 2 ** scale };
}

/**
 * Adding a float whose last place is the narrow format's last place makes the hardware round, to nearest even;
 * subtracting it again is exact. Magnitudes beyond the format stay beyond it, and a NaN stays a NaN.
 */
function roundMagnitude(k: KernelBuilder, magnitude: Vector, format: NarrowFormat): Vector {
  const bounded = k.min(k.max(magnitude, k.constant(format.smallestNormal)), k.constant(format.largest));
  const binade = k.and(bounded, k.constantBits(EXPONENT_BITS));
  const shifter = k.addInt(binade, k.constantBits((FLOAT_FRACTION_BITS - format.fractionBits) << FLOAT_FRACTION_BITS));
  return k.sub(k.add(magnitude, shifter), shifter);
}

function roundToHalf(k: KernelBuilder, value: Vector): Vector {
  const rounded = roundMagnitude(k, k.andNot(value, k.constantBits(SIGN_BIT)), HALF);
  // 65536 · 2^112 overflows a float and 65504 · 2^112 does not.
  const withOverflow = k.mul(k.mul(rounded, k.constant(2 ** 112)), k.constant(2 ** -112));
  return k.or(withOverflow, k.and(value, k.constantBits(SIGN_BIT)));
}

function roundToQuarter(k: KernelBuilder, value: Vector, format: NarrowFormat): Vector {
  const magnitude = k.andNot(value, k.constantBits(SIGN_BIT));
  const rounded = roundMagnitude(k, k.min(k.constant(format.largest), magnitude), format);
  // The formats have one zero and no infinity: adding x − x turns −0 into 0, and an infinity into NaN.
  return k.add(k.or(rounded, k.and(value, k.constantBits(SIGN_BIT))), k.sub(value, value));
}

/** Emits the rounding of each lane to `type`, to nearest even. Half overflows to infinity; quarter saturates. */
export function roundTo(k: KernelBuilder, value: Vector, type: ElementType, quarterFormat?: QuarterFormat): Vector {
  if (type === "float") return value;
  if (type === "half") return roundToHalf(k, value);
  return roundToQuarter(k, value, quarter(quarterFormat ?? { format: "F143", scale: 0 }));
}
