export { type CompileOptions, compile } from "./compile.js";
export type { Executable, RunOptions } from "./executable.js";
export * from "./profile/index.js";
