export { buildKernel } from "./language/builder.js";
export { printKernel } from "./language/print.js";
export type {
  Backend,
  BackendName,
  Comparison,
  Kernel,
  KernelBuilder,
  KernelField,
  KernelSignature,
  Pointer,
  Vector,
} from "./language/types.js";
