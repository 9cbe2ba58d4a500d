import { readdirSync, readFileSync } from "node:fs";
import { decodeTensor, openModel } from "@tileconv/onnx";
import { describe, expect, test } from "vitest";
import { dataDir, dataPath } from "../../../test/support/data.js";
import { backends, expectClose, runModel } from "./support/compare.js";

const names = dataDir ? readdirSync(dataPath("onnx-conformance")) : [];

describe.skipIf(!dataDir)("ONNX's conformance cases", () => {
  test("are there", () => expect(names.length).toBeGreaterThan(0));

  test.each(names)("%s", async (name) => {
    const read = (file) => readFileSync(dataPath("onnx-conformance", name, file));
    const file = openModel(read("model.onnx"));
    const [feeds, constants] = [{}, {}];
    file.inputs.forEach((input, index) => {
      const decidesShape = input.type !== "float32" || ["scales", "roi"].includes(input.name);
      (decidesShape ? constants : feeds)[input.name] = decodeTensor(read(`input_${index}.pb`));
    });
    for (const backend of backends) {
      const outputs = await runModel(file, feeds, { constants, backend, guardWords: true });
      expectClose(
        outputs[file.outputs[0].name],
        decodeTensor(read("output_0.pb")),
        { rtol: 1e-3, atol: 1e-5 },
        backend,
      );
    }
  });
});
