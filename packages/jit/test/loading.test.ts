import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import {
  availableBackends,
  type BackendName,
  bindKernels,
  buildKernel,
  loadKernels,
  resolveBackend,
} from "@tileconv/jit";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";

const PAGE_BYTES = 65_536;

function doubler(name: BackendName) {
  const fields = [{ name: "x", access: "update", extentElems: 1 }] as const;
  return buildKernel({ name: "double", backend: resolveBackend(name), fields }, (k) => {
    const x = k.pointer("x");
    k.store(x, 0, k.mul(k.load(x, 0, 1), k.constant(2)), 1);
  });
}

const load = (name: BackendName, sharedMemory: boolean) =>
  loadKernels({ kernels: [doubler(name)], backend: resolveBackend(name), sharedMemory });

/** Points the argument block at address 0 to a 21 in the memory's last word. */
function placeOperand(memory: WebAssembly.Memory): Float32Array {
  const operand = new Float32Array(memory.buffer, memory.buffer.byteLength - 4).fill(21);
  new Uint32Array(memory.buffer)[0] = operand.byteOffset;
  return operand;
}

/** Binds on its own thread and runs once, then again whenever it is told to. */
function workerSource(): string {
  const contents = `
    import { parentPort, workerData } from "node:worker_threads";
    import { bindKernels } from "../src/bind.js";
    bindKernels(workerData.image, workerData.memory).then((run) => {
      const answer = () => parentPort.postMessage(run(0, 0));
      parentPort.on("message", answer);
      answer();
    });`;
  const stdin = { contents, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
  const tsconfig = fileURLToPath(new URL("../../../tsconfig.json", import.meta.url));
  return buildSync({ stdin, tsconfig, bundle: true, platform: "node", write: false, logLevel: "error" }).outputFiles[0]
    .text;
}

describe.each(availableBackends())("%s", (name) => {
  test.each([true, false])("a binding survives growth (shared: %s)", async (shared) => {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1000, shared });
    const { image, dispose } = await load(name, shared);
    const run = await bindKernels(image, memory);
    for (const pages of [0, 1, 500]) {
      memory.grow(pages);
      const operand = placeOperand(memory);
      run(0, 0);
      expect(operand[0]).toBe(42);
    }
    expect(() => run(1, 0)).toThrow();
    dispose();
  });

  test("a worker made from a string runs the image, in pages that another thread added", async () => {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 65_536, shared: true });
    const { image, dispose } = await load(name, true);
    const first = placeOperand(memory);
    const worker = new Worker(workerSource(), { eval: true, workerData: { image, memory } });
    await once(worker, "message");
    memory.grow(100);
    const second = placeOperand(memory);
    worker.postMessage("again");
    await once(worker, "message");
    await worker.terminate();
    dispose();
    expect([first[0], second[0], second.byteOffset]).toEqual([42, 42, 101 * PAGE_BYTES - 4]);
  });

  test("a module may have no kernels", async () => {
    const { image, dispose } = await loadKernels({ kernels: [], backend: resolveBackend(name), sharedMemory: false });
    const run = await bindKernels(image, new WebAssembly.Memory({ initial: 0 }));
    expect(() => run(0, 0)).toThrow();
    dispose();
  });
});

describe.each(availableBackends().filter((name) => name !== "wasm"))("native code for %s", (name) => {
  test("cannot be called after dispose, which may be repeated", async () => {
    const { image, dispose } = await load(name, false);
    const run = await bindKernels(structuredClone(image), new WebAssembly.Memory({ initial: 1 }));
    dispose();
    dispose();
    expect(() => run(0, 0)).toThrow("these kernels have been disposed");
  });

  test.runIf(process.platform === "linux")("is not writable, and is unmapped by dispose", async () => {
    const { image, dispose } = await load(name, false);
    const address = image.kind === "native" ? image.code.address : 0n;
    const permissions = () =>
      [...readFileSync("/proc/self/maps", "utf8").matchAll(/^(\w+)-(\w+) (...)/gm)].find(
        ([, start, end]) => BigInt(`0x${start}`) <= address && address < BigInt(`0x${end}`),
      )?.[3];
    expect(permissions()).toBe("r-x");
    dispose();
    expect(permissions()).not.toBe("r-x");
  });

  test("is not made from a kernel of another back end", async () => {
    const loading = loadKernels({ kernels: [doubler("wasm")], backend: resolveBackend(name), sharedMemory: false });
    await expect(loading).rejects.toThrow(`kernel double was built for wasm with 4 lanes, but is loaded for ${name}`);
  });
});
