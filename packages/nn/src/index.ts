export type { ElementwiseOp } from "@tileconv/codelets";
export type { LayerTiming, Model, ModelInputs, ModelRunOptions, NetworkOptions, TensorInfo } from "./model.js";
export { Network } from "./network/network.js";
export type { ConvKind } from "./network/node.js";
export type * from "./network/options.js";
