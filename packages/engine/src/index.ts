/// <reference lib="esnext.disposable" preserve="true" />
export { type CompileOptions, compile } from "./compile.js";
export { checkArrays, type Executable, type RunOptions } from "./executable.js";
export * from "./profile/index.js";
