import { type BackendName, bindKernels, buildKernel, loadKernels, resolveBackend } from "@tileconv/jit";

const TRIPS = 200_000;
const UNROLL = 4;
/** Enough independent sums to cover the latency of two multiply-add pipes, and few enough for 14 registers. */
const SUMS = 12;

/** A kernel of nothing but multiply-adds on registers, which is as fast as this back end can compute. */
export async function multiplyAddLoop(name: BackendName): Promise<{ run: () => void; flops: number }> {
  const backend = resolveBackend(name);
  const { lanes } = backend;
  const fields = [{ name: "values", access: "update" as const, extentElems: (SUMS + 1) * lanes }];
  const kernel = buildKernel({ name: "multiplyAddLoop", backend, fields }, (k) => {
    const values = k.pointer("values");
    const factor = k.load(values, SUMS * lanes);
    const sums = Array.from({ length: SUMS }, (_, i) => k.variable(k.load(values, i * lanes)));
    // Each result depends on its own last value, so that no compiler can lift it out of the loop. Without a fused
    // instruction the multiplies and adds form separate chains, so that neither waits for the other.
    const multiplyAdd = (i: number): void => {
      if (k.fusedMultiplyAdd) {
        k.accumulate(sums[i % SUMS], sums[i % SUMS], factor);
      } else {
        const [product, sum] = sums.slice((2 * i) % SUMS);
        k.assign(product, k.mul(product, factor));
        k.assign(sum, k.add(sum, factor));
      }
    };
    k.loop(TRIPS, () => {
      for (let i = 0; i < UNROLL * SUMS; i++) multiplyAdd(i);
    });
    for (const [i, sum] of sums.entries()) k.store(values, i * lanes, sum);
  });

  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
  const valuesByteOffset = 64;
  new Uint32Array(memory.buffer)[0] = valuesByteOffset;
  new Float32Array(memory.buffer, valuesByteOffset, SUMS * lanes).fill(1);
  const { image } = await loadKernels({ kernels: [kernel], backend, sharedMemory: true });
  const call = await bindKernels(image, memory);
  return { run: () => call(0, 0), flops: 2 * TRIPS * UNROLL * SUMS * lanes };
}
