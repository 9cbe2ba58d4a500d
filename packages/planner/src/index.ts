export { canonicalize, isZeroConvolution, usefulMacs } from "./algebra/canonical.js";
export { inputGradientParams, passParams, weightGradientParams } from "./algebra/gradients.js";
export { iteratePartitionParallel, type PartIndex, serialStepParams, tileOfPart } from "./algebra/partition.js";
export { type ConvSlice, type IndexRange, type SubConvolution, subConvolution } from "./algebra/sub-convolution.js";
export { type AppliedStep, type TransformStep, transformSteps } from "./algebra/transforms.js";
export type { Plan } from "./any-plan.js";
export type { MethodContext, TileShare, UserMethod } from "./chip/method.js";
export {
  type ConvOptions,
  type FullConvOptions,
  type Pass,
  type Phase,
  type PlanConstraints,
  resolveOptions,
} from "./options.js";
export {
  type ConvParams,
  type FullConvParams,
  type OperandName,
  type OperandTransform,
  type OutputTransform,
  outputShape,
  resolveParams,
  tensorShapes,
} from "./params.js";
export type {
  ByteItems,
  ChannelSplit,
  ChipMethodName,
  ChipPlan,
  ChipPlanCost,
  CycleItems,
  Grouping,
  Partition,
  Placement,
  PlanTransforms,
  PlanTypes,
} from "./plan.js";
