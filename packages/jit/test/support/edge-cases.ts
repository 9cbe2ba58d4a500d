import {
  type BackendName,
  bindKernels,
  buildKernel,
  type KernelBuilder,
  loadKernels,
  resolveBackend,
} from "@tileconv/jit";
import { expect, test } from "vitest";
import { DEPTH, matrixKernel, REPEATS } from "./matrix-kernel.js";
import { runKernels } from "./run.js";

const range = (count: number) => Array.from({ length: count }, (_, i) => i);

/** Declares the tests that every back end must pass, real or emulated. */
export function testEdgeCases(name: BackendName): void {
  const build = (extents: number[], body: (k: KernelBuilder) => void) => {
    const fields = extents.map((extentElems, i) => ({ name: `f${i}`, access: "update", extentElems }) as const);
    return buildKernel({ name: "edge", backend: resolveBackend(name), fields }, body);
  };
  const run = async (inputs: number[][], body: (k: KernelBuilder) => void) => {
    const contents = inputs.map((values) => Float32Array.from(values));
    await runKernels([
      {
        kernel: build(
          inputs.map(({ length }) => length),
          body,
        ),
        contents,
      },
    ]);
    return contents.map((values) => [...values]);
  };

  test.each([
    { rows: 5, vectors: 2, unroll: 1 },
    { rows: 5, vectors: 2, unroll: 4 },
    { rows: 4, vectors: 3, unroll: 2 },
    { rows: 9, vectors: 4, unroll: 2 },
  ])("a $rows × $vectors matrix kernel, unrolled $unroll times", async (block) => {
    const kernel = matrixKernel(resolveBackend(name), block);
    const contents = kernel.fields.map(({ extentElems }, f) =>
      new Float32Array(extentElems).map((_, i) => ((i * i + f) % 7) / 4 - 0.75),
    );
    await runKernels([{ kernel, contents }]);
    const [a, b, [bias], c] = contents;
    const width = b.length / DEPTH;
    const expected = range(REPEATS * block.rows * width).map((i) => {
      const terms = range(DEPTH).map((d) => a[Math.floor(i / width) * DEPTH + d] * b[d * width + (i % width)]);
      return Math.min(
        6,
        Math.max(
          0,
          terms.reduce((sum, term) => sum + term, bias),
        ),
      );
    });
    expect([...c]).toEqual(expected);
  });

  test("min and max give their second operand on a NaN or a tie", async () => {
    const inputs = [[Number.NaN, 1, 0, -0], [1, Number.NaN, -0, 0], range(4), range(4)];
    const [, second, least, greatest] = await run(inputs, (k) => {
      const [a, b] = ["f0", "f1"].map((field) => k.load(k.pointer(field), 0, 4));
      k.store(k.pointer("f2"), 0, k.min(a, b), 4);
      k.store(k.pointer("f3"), 0, k.max(a, b), 4);
    });
    expect([least, greatest]).toEqual([second, second]);
  });

  test("a load keeps its value across a later store to the same place", async () => {
    const { lanes } = resolveBackend(name);
    const [, sums] = await run([range(lanes), range(lanes)], (k) => {
      const p = k.pointer("f0");
      const [whole, single] = [k.load(p, 0), k.broadcast(p, 1)];
      k.store(k.fork(p), 0, k.constant(100));
      k.store(k.pointer("f1"), 0, k.add(k.mul(k.constant(2), whole), single));
    });
    expect(sums).toEqual(range(lanes).map((i) => 2 * i + 1));
  });

  test("a partial vector touches nothing past the end of memory", async () => {
    const backend = resolveBackend(name);
    const counts = range(backend.lanes).map((i) => i + 1);
    const kernels = counts.map((count) =>
      build([count], (k) => {
        const p = k.pointer("f0");
        k.store(p, 0, k.reduceLanes("add", k.load(p, 0, count)), count);
      }),
    );
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1 });
    const { image, dispose } = await loadKernels({ kernels, backend, sharedMemory: false });
    const call = await bindKernels(image, memory);
    for (const [i, count] of counts.entries()) {
      const tail = new Float32Array(memory.buffer, 65_536 - 4 * (count + 1)).fill(1);
      new Uint32Array(memory.buffer)[0] = tail.byteOffset + 4;
      call(i, 0);
      expect([...tail]).toEqual([1, ...Array(count).fill(count)]);
    }
    dispose();
  });

  test("100 fields, and loops 16 deep", async () => {
    const results = await run(
      range(100).map((i) => [i, -i]),
      (k) => {
        const pointers = range(100).map((i) => k.pointer(`f${i}`));
        const bump = (p: (typeof pointers)[0]) => k.store(p, 0, k.add(k.load(p, 0, 1), k.constant(1)), 1);
        const nest = (depth: number): void => (depth === 0 ? bump(pointers[0]) : k.loop(2, () => nest(depth - 1)));
        nest(16);
        k.walk(
          2,
          pointers.map((p) => [p, 1]),
          () => pointers.forEach(bump),
        );
      },
    );
    expect(results).toEqual(range(100).map((i) => [i + 1 + (i === 0 ? 2 ** 16 : 0), 1 - i]));
  });

  test("a kernel of 20,000 instructions with 1,000 vectors live", async () => {
    const [, [total]] = await run([range(1000), [0]], (k) => {
      const p = k.pointer("f0");
      let values = range(1000).map((i) => k.broadcast(p, i));
      for (let round = 0; round < 20; round++) values = values.map((v) => k.add(v, k.constant(1)));
      k.store(k.pointer("f1"), 0, values.reduce(k.add), 1);
    });
    expect(total).toBe(499_500 + 20_000);
  });

  test("offsets, steps, tables and arguments past 2 GiB", async () => {
    const [pages, far] = [65_535, 2 ** 30 - 2 ** 15];
    const kernel = build([far + 4, 8], (k) => {
      const [big, out] = [k.pointer("f0"), k.pointer("f1")];
      const copy = (p: typeof big, offsetElems: number) => {
        k.store(out, 0, k.broadcast(p, offsetElems), 1);
        k.step(out, 1);
      };
      copy(big, far + 1);
      copy(k.pointer("f0", far), 1 - far);
      copy(k.fork(big, -far), 2 * far + 2);
      k.walk(2, [[big, far]], () => copy(big, 0));
      k.walkTable([[big, [far + 3, 2, far]]], () => copy(big, 0));
    });
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    const top = 4 * (far + 4);
    new Float32Array(memory.buffer, 0, 4).set([10, 11, 12, 13]);
    new Float32Array(memory.buffer, 4 * far, 4).set([20, 21, 22, 23]);
    new Int32Array(memory.buffer, top + 64, 3).set(kernel.tables);
    new Uint32Array(memory.buffer, top + 128, 3).set([0, top, top + 64]);
    const { image, dispose } = await loadKernels({ kernels: [kernel], backend: kernel.backend, sharedMemory: true });
    (await bindKernels(image, memory))(0, top + 128);
    dispose();
    expect([...new Float32Array(memory.buffer, top, 8)]).toEqual([21, 11, 22, 10, 20, 23, 12, 20]);
  });
}
