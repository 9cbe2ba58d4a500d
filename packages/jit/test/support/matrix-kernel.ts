import { type Backend, buildKernel, type Kernel } from "@tileconv/jit";

export interface Block {
  rows: number;
  vectors: number;
  unroll: number;
}

export const DEPTH = 8;
export const REPEATS = 2;

/** `c = min(6, max(0, a × b + bias))` for REPEATS blocks of rows. The bias and the constants outlive the inner loop. */
export function matrixKernel(backend: Backend, { rows, vectors, unroll }: Block): Kernel {
  const width = vectors * backend.lanes;
  const fields = [
    { name: "a", access: "read", extentElems: REPEATS * rows * DEPTH },
    { name: "b", access: "read", extentElems: DEPTH * width },
    { name: "bias", access: "read", extentElems: 1 },
    { name: "c", access: "write", extentElems: REPEATS * rows * width },
  ] as const;
  return buildKernel({ name: "matrix", backend, fields }, (k) => {
    const [a, b, c] = ["a", "b", "c"].map((name) => k.pointer(name));
    const bias = k.broadcast(k.pointer("bias"), 0);
    k.walk(
      REPEATS,
      [
        [a, rows * DEPTH],
        [c, rows * width],
      ],
      () => {
        const sums = Array.from({ length: rows * vectors }, () => k.variable(k.constant(0)));
        k.walk(
          DEPTH / unroll,
          [
            [a, unroll],
            [b, unroll * width],
          ],
          () => {
            for (let u = 0; u < unroll; u++) {
              const weights = Array.from({ length: vectors }, (_, v) => k.load(b, u * width + v * k.lanes));
              for (let row = 0; row < rows; row++) {
                const x = k.broadcast(a, row * DEPTH + u);
                for (const [v, w] of weights.entries()) k.accumulate(sums[row * vectors + v], x, w);
              }
            }
          },
        );
        for (const [i, sum] of sums.entries()) {
          k.store(c, i * k.lanes, k.min(k.constant(6), k.max(k.constant(0), k.add(sum, bias))));
        }
      },
    );
  });
}
