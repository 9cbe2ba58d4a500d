import { floatPartials, oneOf, positive, reject, type TypePair } from "./domain.js";

/** The convolution units in use, and the threads that feed them. */
export interface AmpUnits extends TypePair {
  readonly workers: number;
  /** 8 or 16; quarter input needs 16. */
  readonly convUnits: number;
}

/** How much there is to load into each unit, and how fast it goes. */
export interface AmpWeights {
  readonly weightBytesPerConvUnit: number;
  readonly weightLoadBytesPerCycle: number;
}

const UNIT_COUNTS = [8, 16];
const QUARTER_UNIT_COUNTS = [16];
/** Four kernel rows are loaded from four places, which only a 64-bit load can do. */
const FOUR_ROW_BYTES_PER_CYCLE = 8;

/** Checks the units, and gives 1 for float partials and 0 for half. */
export function checkUnits(args: AmpUnits): 0 | 1 {
  const float = floatPartials(args);
  positive("workers", args.workers);
  oneOf("convUnits", args.convUnits, args.inputType === "quarter" ? QUARTER_UNIT_COUNTS : UNIT_COUNTS);
  return float;
}

/** The times that the units are filled to cover one block of output channels. */
export function unitPasses(args: AmpUnits & { readonly outChansPerGroup: number }): number {
  const passes = positive("outChansPerGroup", args.outChansPerGroup) / args.convUnits;
  if (args.inputType === "quarter" && passes !== 1) reject("outChansPerGroup", args.outChansPerGroup, "16 for quarter");
  if (Number.isInteger(passes)) return passes;
  return reject("outChansPerGroup", args.outChansPerGroup, `a multiple of the ${args.convUnits} units`);
}

export function weightLoadCycles(args: AmpWeights & { readonly convUnits: number }, filterHeight: number): number {
  const fullRate = positive("weightLoadBytesPerCycle", args.weightLoadBytesPerCycle);
  const halved = positive("filterHeight", filterHeight) === 4 && fullRate > FOUR_ROW_BYTES_PER_CYCLE;
  const bytes =
    oneOf("convUnits", args.convUnits, UNIT_COUNTS) * positive("weightBytesPerConvUnit", args.weightBytesPerConvUnit);
  return Math.floor(bytes / (halved ? Math.floor(fullRate / 2) : fullRate));
}

/** Cycles to fill the convolution units with weights from `filterHeight` kernel rows. */
export function ampWeightLoad(
  args: AmpWeights & { readonly convUnits: number; readonly filterHeight: number },
): number {
  return weightLoadCycles(args, args.filterHeight);
}
