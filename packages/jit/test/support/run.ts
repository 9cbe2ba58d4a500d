import { bindKernels, type Kernel, loadKernels } from "@tileconv/jit";

const GUARD_ELEMS = 20;
const GUARD = 0xdead_beef;
const sharedMemory = new WebAssembly.Memory({ initial: 512, maximum: 512, shared: true });

type Contents = Uint32Array | Float32Array;

/** Loads kernels together and runs each on its fields' contents, which it updates. Throws on a write outside them. */
export async function runKernels(jobs: { kernel: Kernel; contents: Contents[] }[]): Promise<void> {
  const kernels = jobs.map(({ kernel }) => kernel);
  const { image, dispose } = await loadKernels({ kernels, backend: kernels[0].backend, sharedMemory: true });
  const run = await bindKernels(image, sharedMemory);
  const words = new Uint32Array(sharedMemory.buffer);
  for (const [index, { kernel, contents }] of jobs.entries()) {
    const parts = [...contents, kernel.tables].map((part) => new Uint32Array(part.buffer));
    // The first field is at address 0, so a pointer that stands before it is negative.
    const starts = [0];
    for (const [i, part] of parts.entries()) {
      words.set(part, starts[i]);
      starts.push(starts[i] + part.length + GUARD_ELEMS);
      words.fill(GUARD, starts[i] + part.length, starts[i + 1]);
    }
    const argumentsAt = starts[parts.length];
    words.set(
      starts.map((start) => 4 * start),
      argumentsAt,
    );
    run(index, 4 * argumentsAt);
    for (const [i, part] of parts.entries()) {
      part.set(words.subarray(starts[i], starts[i] + part.length));
      const guard = words.subarray(starts[i] + part.length, starts[i + 1]);
      if (guard.some((word) => word !== GUARD)) throw new Error(`kernel ${kernel.name} wrote outside a field`);
    }
  }
  dispose();
}
