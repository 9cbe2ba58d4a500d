import { type ModelFile, openModel } from "@tileconv/onnx";
import { quoted, within } from "./errors.js";
import { shapeText } from "./files/tensor.js";

export type ModelInput = ModelFile["inputs"][number];

export function openModelFile(path: string): ModelFile {
  return within(path, () => openModel(path));
}

/** An input's shape where no file or `--shape` gives it: only the batch may be free, and is 1. */
export function declaredShape({ name, dimensions }: ModelInput): number[] {
  const shape = dimensions?.map((size, axis) => (axis === 0 && typeof size === "string" ? 1 : size));
  if (shape?.every((size) => typeof size === "number")) return shape;
  const fault = dimensions ? `has free dimensions (${dimensions.join(" × ")})` : "has no declared shape";
  const example = shape?.map((size, axis) => (typeof size === "number" ? size : axis === 1 ? 3 : 224));
  throw new Error(
    `the input ${quoted(name)} ${fault}: give one, as in --shape ${shapeText(example ?? [1, 3, 224, 224])}`,
  );
}
