import { emitNativeModule } from "#generators";
import { callingConvention, mapCode, usesTurboFan } from "#native";
import { resolveBackend } from "./backends.js";
import type { KernelImage } from "./bind.js";
import { codeOf } from "./language/ir.js";
import type { Backend, Kernel } from "./language/types.js";
import { emitWasmModule } from "./wasm/module.js";

/** What `loadKernels` takes. */
export interface LoadOptions {
  readonly kernels: readonly Kernel[];
  /** The back end that the kernels were built for. */
  readonly backend: Backend;
  /** Whether the memory that they will be bound to is shared. */
  readonly sharedMemory: boolean;
}

/** Kernels that are ready to be bound. */
export interface LoadedKernels {
  readonly image: KernelImage;
  /** Frees native code. No thread may be inside one of the kernels at the time. */
  dispose(): void;
}

/** Compiles kernels into one module. */
export async function loadKernels({ kernels, backend, sharedMemory }: LoadOptions): Promise<LoadedKernels> {
  const { name, lanes } = resolveBackend(backend.name);
  const stranger = kernels.find((kernel) => kernel.backend.name !== name || kernel.backend.lanes !== lanes);
  if (stranger) {
    const built = `${stranger.backend.name} with ${stranger.backend.lanes} lanes`;
    throw new RangeError(`kernel ${stranger.name} was built for ${built}, but is loaded for ${name} with ${lanes}`);
  }
  const codes = kernels.map(codeOf);
  if (name === "wasm") {
    const module = await WebAssembly.compile(emitWasmModule(codes, { sharedMemory, forTurboFan: usesTurboFan() }));
    return { image: { kind: "wasm", module }, dispose() {} };
  }
  const { bytes, entries } = emitNativeModule(codes, { lanes, convention: callingConvention() });
  const disposed = new Uint8Array(new SharedArrayBuffer(1));
  const { code, unmap } = mapCode(bytes);
  return { image: { kind: "native", code, entries, disposed }, dispose: disposer(disposed, unmap) };
}

/** Kept apart so that the closure does not hold on to the kernels. */
function disposer(disposed: Uint8Array, unmap: () => void): () => void {
  return () => {
    if (Atomics.exchange(disposed, 0, 1) === 0) unmap();
  };
}
