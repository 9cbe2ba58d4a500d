import { readdirSync, readFileSync } from "node:fs";
import { relativeError } from "@tileconv/conv";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { dataDir, dataPath } from "../../../test/support/data.js";
import { hasPeers, runOnnxruntime } from "../../../test/support/peers.js";
import { decodeNpy } from "../src/cli/files/npy.js";
import { workspace } from "./command.js";

const { run, json, read } = workspace();
const SHAPES = { "realesr-animevideov3.onnx": "1x3x64x64", "ppocr-mobile-v2-cls.onnx": "1x3x48x192" };

const files = ["layer-tables", "models", "onnx-topologies"].flatMap((folder) =>
  (dataDir ? readdirSync(dataPath(folder)) : [])
    .filter((file) => /\.(csv|onnx)$/.test(file))
    .map((file) => [file, folder]),
);

describe.skipIf(!dataDir)("outside data", { timeout: 1_800_000 }, () => {
  test.each(files)("%s is planned and profiled for ipu2", (file, folder) => {
    const source = [dataPath(folder, file), ...(SHAPES[file] ? ["--shape", SHAPES[file]] : [])];
    const planned = json("plan --target ipu2", ...source);
    const profiled = json("profile --target ipu2 --html report.html", ...source);
    expect(profiled.macs / planned.macs).toBeCloseTo(1, 1);
    expect(profiled.cycles).toBeGreaterThan(planned.cycles / 2);
    expect(read("report.html").length).toBeLessThan(5e6);
  });

  test.skipIf(!hasPeers)("Real-ESRGAN enlarges a photograph as onnxruntime does", async () => {
    const [model, picture] = [dataPath("models", "realesr-animevideov3.onnx"), dataPath("images", "chelsea.png")];
    for (const output of ["out.png", "out.npy"]) run(`run --output ${output}`, model, "--input", picture);
    expect(await sharp(read("out.png")).metadata()).toMatchObject({ width: 1804, height: 1200 });
    const samples = await sharp(picture).raw().toBuffer();
    const pixels = 300 * 451;
    const data = Float32Array.from(samples, (_, at) => samples[3 * (at % pixels) + Math.floor(at / pixels)] / 255);
    const { output } = await runOnnxruntime(readFileSync(model), { input: { data, shape: [1, 3, 300, 451] } });
    expect(relativeError(decodeNpy(read("out.npy")).data, output.data)).toBeLessThan(1e-4);
  });
});
