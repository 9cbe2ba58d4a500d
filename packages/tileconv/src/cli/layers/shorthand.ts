import type { ConvParams } from "@tileconv/planner";

/** A layer as frameworks describe one. A list of one number stands for every dimension. */
export interface Shorthand {
  readonly inChannels: number;
  readonly outChannels: number;
  readonly inputShape: readonly number[];
  readonly kernelShape: readonly number[];
  readonly stride?: readonly number[];
  /** On both sides; `"same"` makes the output the input's size over the stride, rounded up. */
  readonly padding?: readonly number[] | "same";
  readonly dilation?: readonly number[];
  readonly groups?: number;
  readonly batchSize?: number;
}

/** Spreadsheets write 128 as `128.0` or `1.28E+02`. But `1.000` could be a thousand, and `2.05E+03` has lost a digit. */
export function parseWholeNumber(text: string, least = 0): number {
  const [, whole, decimals = "", exponent] = /^\+?(\d+)(?:[.,](\d+))?(?:e\+?(\d+))?$/i.exec(text.trim()) ?? [];
  const exact = exponent === undefined ? decimals.length < 3 : decimals.length >= Number(exponent);
  const value = Number(`${whole}.${decimals}e${exponent ?? 0}`);
  if (exact && Number.isSafeInteger(value) && value >= least) return value;
  throw new RangeError(`a whole number from ${least} up, in plain digits`);
}

/** Reads `3`, `3x3`, `3×3` or `(3, 3)`. */
export function parseSizes(text: string, least = 0): number[] {
  const [, bracketed] = /^[[(](.*?),?[\])]$/.exec(text.trim()) ?? [];
  try {
    return (bracketed?.split(",") ?? text.split(/[x×*]/i)).map((part) => parseWholeNumber(part, least));
  } catch {
    throw new RangeError(`whole numbers from ${least} up, written as 3 or 3x3`);
  }
}

export function parsePadding(text: string): number[] | "same" {
  const word = text.trim().toLowerCase();
  return word === "same" ? word : word === "valid" ? [0] : parseSizes(text);
}

export function expandShorthand(layer: Shorthand): ConvParams {
  const { inputShape, padding = [0] } = layer;
  const perDimension = (name: string, list: readonly number[]): readonly number[] => {
    if (list.length === 1) return inputShape.map(() => list[0]);
    if (list.length === inputShape.length) return list;
    throw new RangeError(`the ${name} has ${list.length} sizes, but the input's shape has ${inputShape.length}`);
  };
  const kernelShape = perDimension("kernel", layer.kernelShape);
  const stride = perDimension("stride", layer.stride ?? [1]);
  const dilation = perDimension("dilation", layer.dilation ?? [1]);
  const bothSides =
    padding === "same"
      ? inputShape.map((size, d) => {
          const reach = (Math.ceil(size / stride[d]) - 1) * stride[d] + (kernelShape[d] - 1) * dilation[d] + 1;
          return Math.max(0, reach - size);
        })
      : perDimension("padding", padding).map((side) => 2 * side);
  const paddingLower = bothSides.map((sum) => Math.floor(sum / 2));
  const paddingUpper = bothSides.map((sum) => Math.ceil(sum / 2));
  return {
    batchSize: layer.batchSize ?? 1,
    groups: layer.groups ?? 1,
    inChannels: layer.inChannels,
    outChannels: layer.outChannels,
    inputShape,
    kernelShape,
    ...(bothSides.some((sum) => sum > 0) && { input: { paddingLower, paddingUpper } }),
    ...(dilation.some((step) => step > 1) && { kernel: { dilation } }),
    ...(stride.some((step) => step > 1) && { output: { stride } }),
  };
}
