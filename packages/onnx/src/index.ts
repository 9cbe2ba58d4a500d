export type { ConstantInput, InputOptions } from "./inputs.js";
export { loadModel, type ModelOptions, modelConvolutions, modelNetwork, type OnnxModel, profileModel } from "./load.js";
export { type ModelFile, type ModelSource, type OpenOptions, openModel } from "./model-file.js";
export type { DeclaredValue } from "./proto/model.js";
export { decodeTensor, encodeTensor, type TensorFile } from "./tensor-file.js";
