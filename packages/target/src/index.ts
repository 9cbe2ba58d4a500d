export { chips, convUnits, peakMacsPerTileCycle, vectorWidth } from "./chips.js";
export { type ElementType, elementBytes, type QuarterFormat } from "./element-type.js";
export { MAX_THREADS, resolveTarget, type TargetOptions } from "./resolve.js";
export type { ChipTarget, HostTarget, Target, TargetName } from "./target.js";
