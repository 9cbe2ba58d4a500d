/** Machine code in this process's memory, in a form that can be posted to a worker. */
export interface MappedCode {
  readonly address: bigint;
  /** Where koffi was found. A worker made from a string cannot resolve it by name. */
  readonly koffiPath: string;
}

/** Calls the function at the start of mapped code with the address of its memory, then these two as `uint32_t`. */
export type NativeCall = (first: number, second: number) => void;

/** A `WebAssembly.Memory`, or anything else with a buffer. */
export interface BufferOwner {
  readonly buffer: ArrayBufferLike;
}
