import { compileConv, loadModel, profileConv } from "tileconv";

let workersReady = 0;
globalThis.Worker = class extends Worker {
  constructor(url, options) {
    super(url, options);
    if (options.name === "tileconv") this.addEventListener("message", () => workersReady++, { once: true });
  }
};

export async function compute({ params, weights, input, onnx, threads }) {
  const conv = await compileConv(params, { weights: Float32Array.from(weights), threads });
  const model = await loadModel(Uint8Array.from(onnx), { threads });
  const inputs = { input: Float32Array.from(input) };
  const [{ data }, { output }] = await Promise.all([conv.run(inputs), model.run(inputs)]);
  conv.dispose();
  model.dispose();
  const { cycles } = profileConv(params, { target: "ipu2", tiles: 4 });
  return { conv: [...data], network: [...output.data], cycles, workersReady, backend: model.backend };
}
