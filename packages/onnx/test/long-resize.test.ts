import { test } from "vitest";
import { int64s, writeModel } from "../../../apps/bench/src/onnx-writer.js";
import { randomFloats } from "../../../test/support/data.js";
import { hasPeers, runOnnxruntime } from "../../../test/support/peers.js";
import { backends, expectClose, runModel } from "./support/compare.js";

test.skipIf(!hasPeers).each([
  [1_600_000, 4_410_000, { mode: "linear" }],
  [480_000, 160_000, { mode: "linear" }],
  [44_100, 16_000, { mode: "linear", antialias: 1 }],
  [16_000, 44_101, { mode: "nearest" }],
  [13_000, 1, { mode: "linear", antialias: 1 }],
  [13_000, 3, { mode: "cubic", antialias: 1, exclude_outside: 1 }],
])("a Resize of %i samples to %i with %o", async (from, to, attributes) => {
  const x = { data: randomFloats(from, 1), shape: [1, 1, 1, from] };
  const model = writeModel({
    opset: 19,
    inputs: [{ name: "x", shape: x.shape }],
    outputs: [{ name: "y" }],
    initializers: { sizes: int64s([1, 1, 1, to]) },
    nodes: [{ op: "Resize", inputs: ["x", "", "", "sizes"], outputs: ["y"], attributes }],
  });
  const expected = await runOnnxruntime(model, { x });
  for (const backend of new Set([backends[0], "wasm"])) {
    expectClose((await runModel(model, { x }, { backend })).y, expected.y, { atol: 1e-5 }, backend);
  }
});
