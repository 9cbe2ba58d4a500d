export {
  type ReferenceResult,
  referenceConv,
  referenceInputGradient,
  referenceWeightGradient,
  relativeError,
} from "./reference.js";
