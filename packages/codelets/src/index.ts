export { addCast, castCodelet } from "./basic/cast.js";
export { addElementwise, type ElementwiseArgs } from "./basic/elementwise.js";
export { addFill, fillCodelet } from "./basic/fill.js";
export { addScaledAdd, scaledAddCodelet } from "./basic/scaled-add.js";
export { type VectorPosition, walkVectors } from "./basic/walk-vectors.js";
export { emitExpression } from "./expression/emit.js";
export {
  type BinaryOp,
  constantExpression,
  constantValue,
  type ElementwiseOp,
  type Expression,
  expressionSize,
  substituteOperands,
  type UnaryOp,
} from "./expression/expression.js";
export { expressionCost, operandCount } from "./expression/operators.js";
export type { ReduceOp } from "./layers/fold.js";
export { type MapParams, mapCodelet } from "./layers/map.js";
export { type PoolAxis, type PoolParams, poolCodelet } from "./layers/pool.js";
export { reduceAxesCodelet } from "./layers/reduce-axes.js";
export { type ResampleParams, type Resampling, resampleCodelet } from "./layers/resample.js";
export { reduceCodelet, reduceFastCodelet, reduceSingleInputCodelet } from "./reduce/reduce.js";
export { roundTo } from "./rounding.js";
