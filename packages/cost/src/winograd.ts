import type { ElementType } from "@tileconv/target";
import { ceilDiv } from "./arithmetic.js";
import { exact, isFloat, natural, positive } from "./domain.js";

/** Independent patch or kernel transforms, in float or half. */
export interface WinogradTransforms {
  readonly channels: number;
  readonly type: ElementType;
}

const DATA_TRANSFORM = { setup: 13, perVector: 56 };
const KERNEL_TRANSFORM = { setup: 2, perVector: 35 };
const INVERSE_TRANSFORM = { setup: 15, perVector: 30 };
const STREAMING_SETUP = 5;
const ACCUMULATE = { matrixSetup: 4, workerCyclesPerPatch: 4 };

const vectorOf = (type: ElementType) => (isFloat("type", type) ? 2 : 4);

function transformCycles({ setup, perVector }: typeof DATA_TRANSFORM, args: WinogradTransforms): number {
  return exact(setup + perVector * ceilDiv(natural("channels", args.channels), vectorOf(args.type)));
}

/** Worker cycles to transform 4×4 input patches. */
export function winogradDataTransform(args: WinogradTransforms): number {
  return transformCycles(DATA_TRANSFORM, args);
}

/** Worker cycles to transform 3×3 kernels. */
export function winogradKernelTransform(args: WinogradTransforms): number {
  return transformCycles(KERNEL_TRANSFORM, args);
}

/** Worker cycles to turn 4×4 sums into 2×2 outputs. */
export function winogradInverseTransform(args: WinogradTransforms): number {
  return transformCycles(INVERSE_TRANSFORM, args);
}

/** Worker cycles to sum `depth` rows of `elements` partials. */
export function winogradReduce(args: {
  readonly elements: number;
  readonly depth: number;
  readonly type: ElementType;
}): number {
  const loads = exact(natural("elements", args.elements) * positive("depth", args.depth));
  return STREAMING_SETUP + ceilDiv(loads, vectorOf(args.type));
}

/** Worker cycles to put `elements` outputs in place. */
export function winogradComplete(args: { readonly elements: number; readonly type: ElementType }): number {
  return STREAMING_SETUP + Math.floor(natural("elements", args.elements) / vectorOf(args.type));
}

/** Cycles to apply each of `blocks` weight matrices to `patches` vectors on the convolution units. */
export function winogradAccumulate(args: {
  readonly blocks: number;
  readonly patches: number;
  readonly inChansPerGroup: number;
  readonly outChansPerGroup: number;
  readonly workers: number;
  readonly convUnits: number;
  readonly weightsPerConvUnit: number;
  readonly weightLoadBytesPerCycle: number;
  readonly type: ElementType;
}): number {
  const units = positive("convUnits", args.convUnits);
  const weights = positive("weightsPerConvUnit", args.weightsPerConvUnit);
  const workers = positive("workers", args.workers);
  const outPasses = ceilDiv(positive("outChansPerGroup", args.outChansPerGroup), units);
  const inPasses = ceilDiv(positive("inChansPerGroup", args.inChansPerGroup), weights);
  // As published, the vector width stands where the size of a weight belongs.
  const loadBytes = units * weights * vectorOf(args.type);
  const load = Math.floor(loadBytes / positive("weightLoadBytesPerCycle", args.weightLoadBytesPerCycle));
  const stream = ACCUMULATE.workerCyclesPerPatch * workers * ceilDiv(positive("patches", args.patches), workers);
  return exact(positive("blocks", args.blocks) * outPasses * inPasses * (ACCUMULATE.matrixSetup + load + stream));
}
