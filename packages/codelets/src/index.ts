export { addCast, castCodelet } from "./basic/cast.js";
export { addElementwise, type ElementwiseArgs } from "./basic/elementwise.js";
export { addFill, fillCodelet } from "./basic/fill.js";
export { addScaledAdd } from "./basic/scaled-add.js";
export { addUpdate, type UpdateArgs } from "./basic/update.js";
export { type VectorPosition, walkVectors } from "./basic/walk-vectors.js";
export { type CheckedAxis, checkPatches } from "./check/patch-check.js";
export { measureWeights, type WeightBounds } from "./check/weight-bounds.js";
export { type Amp1x1Params, type AmpNx1Params, type AmpParams, amp1x1Codelet, ampNx1Codelet } from "./chip/amp.js";
export type { ChannelBlocks, VertexShare } from "./chip/blocks.js";
export { customMethodCodelet } from "./chip/custom-method.js";
export type { GapBox, Gaps } from "./chip/gaps.js";
export { type HmacParams, hmacCodelet } from "./chip/hmac.js";
export { outerProductCodelet } from "./chip/outer-product.js";
export { SLIC_WINDOW, type SlicParams, slicCodelet } from "./chip/slic.js";
export type { ConvRun, PositionWork, RunSteps } from "./chip/sweep.js";
export { type VmacAccumulations, type VmacParams, vmacCodelet } from "./chip/vmac.js";
export { widenQuarterCodelet } from "./chip/widen-quarter.js";
export {
  type Conversion,
  constantExpression,
  constantValue,
  type ElementwiseOp,
  type Expression,
  expressionSize,
  substituteOperands,
} from "./expression/expression.js";
export { expressionCost, operandCount } from "./expression/operators.js";
export { hostRowsCycles, hostStepCycles } from "./host/block-cost.js";
export { depthwiseCodelet } from "./host/depthwise.js";
export { type DirectParams, directCodelet } from "./host/direct.js";
export { dotCodelet } from "./host/dot.js";
export { type PatchTransformParams, patchTransformCodelet } from "./host/patch-transform.js";
export { PLAIN_STORE, type StoreParams } from "./host/store.js";
export { accumulateCodelet } from "./layers/accumulate.js";
export { addMap, coalesced, type MapArgs, shareResult } from "./layers/add-map.js";
export { type Band, bandCodelet, bandStart } from "./layers/band.js";
export type { ReduceOp } from "./layers/fold.js";
export { gatherCodelet, scatterCodelet } from "./layers/indexed.js";
export { mapCodelet, mapCodeletFor } from "./layers/map.js";
export { poolCodelet } from "./layers/pool.js";
export { type PoolAxis, poolSegments, tapsBefore } from "./layers/pool-axis.js";
export { reduceAxesCodeletFor } from "./layers/reduce-axes.js";
export { type Resampling, resampleCodelet } from "./layers/resample.js";
export { ROW_ELEMS, type RowStep, rowsCodelet } from "./layers/rows.js";
export { reduceCodelet, reduceFastCodelet, reduceSingleInputCodelet } from "./reduce/reduce.js";
export { roundTo } from "./rounding.js";
export { winogradAccumulateCodelets } from "./winograd/accumulate.js";
export { winogradCompleteCodelet, winogradReduceCodelet } from "./winograd/finish.js";
export { MAX_WINOGRAD_POINTS, winogradMatrices } from "./winograd/matrices.js";
export { winogradDataCodelet, winogradInverseCodelet, winogradKernelCodelet } from "./winograd/transforms.js";
