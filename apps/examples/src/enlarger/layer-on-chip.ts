import { relativeError } from "@tileconv/conv";
import type { ChipPlan } from "@tileconv/planner";
import { type ConvOptions, type ConvParams, compileConv, planConv, profileConv } from "tileconv";
import type { Picture } from "../picture.js";
import type { LayerWeights } from "./parse-weights.js";

const LARGEST_SIDE = 56;

function middleOf({ data, shape: [, , height, width] }: Picture): Picture {
  const [rows, columns] = [Math.min(height, LARGEST_SIDE), Math.min(width, LARGEST_SIDE)];
  const [top, left] = [(height - rows) >> 1, (width - columns) >> 1];
  const middle = new Float32Array(3 * rows * columns);
  for (let row = 0; row < 3 * rows; row++) {
    const start = (Math.floor(row / rows) * height + top + (row % rows)) * width + left;
    middle.set(data.subarray(start, start + columns), row * columns);
  }
  return { data: middle, shape: [1, 3, rows, columns] };
}

function paramsOf({ weights }: LayerWeights, input: Picture): ConvParams {
  const [outChannels, inChannels, ...kernelShape] = weights.shape;
  const padding = kernelShape.map((size) => size >> 1);
  const inputShape = input.shape.slice(2);
  return { inChannels, outChannels, inputShape, kernelShape, input: { paddingLower: padding, paddingUpper: padding } };
}

async function runLayer(layer: LayerWeights, input: Picture, options: ConvOptions = {}): Promise<Picture> {
  const operands = { weights: layer.weights.data, bias: layer.bias.data };
  const conv = await compileConv(paramsOf(layer, input), { ...options, ...operands });
  const output = await conv.run({ input: input.data });
  conv.dispose();
  return output;
}

function describeSplits({ partition }: ChipPlan): string {
  const splits = {
    batch: [partition.batchSplit],
    field: partition.fieldSplit,
    kernel: partition.kernelSplit,
    "input channels": [partition.inChanSplit.parallel],
    "output channels": [partition.outChanSplit.parallel],
  };
  const used = Object.entries(splits).filter(([, parts]) => parts.some((count) => count > 1));
  return used.map(([axis, parts]) => `${axis} ${parts.join("×")}`).join(", ") || "none";
}

/** Plans the network's second layer for a whole modelled IPU, runs it there, and prints how it went. */
export async function showLayerOnChip(picture: Picture, weightsOf: (layer: string) => LayerWeights): Promise<void> {
  const chip = { target: "ipu2" } as const;
  const layer = weightsOf("F_0");
  const input = await runLayer(weightsOf("F_m1"), middleOf(picture));
  const params = paramsOf(layer, input);
  const plan = planConv(params, chip);
  const { cycles, exchangeCycles, maxTileBytes, target } = profileConv(params, chip);
  const [onChip, onHost] = [await runLayer(layer, input, { ...chip, plan }), await runLayer(layer, input)];

  const count = (value: number): string => Math.round(value).toLocaleString("en-US");
  const shape = `${params.kernelShape.join("×")}, ${params.inChannels} → ${params.outChannels}`;
  const placement = plan.kind === "chip" ? ` on ${count(plan.tilesUsed)} tiles; splits: ${describeSplits(plan)}` : "";
  const microseconds = (cycles / target.clockMHz).toFixed(1);
  console.log(`
Layer F_0 (${shape}, on the middle ${params.inputShape.join("×")} pixels) on a modelled ipu2 of ${count(target.tiles)} tiles
  plan      ${plan.method}${placement}
  estimate  ${count(plan.cost.cycles)} cycles
  profile   ${count(cycles)} cycles (${microseconds} µs), ${count(exchangeCycles)} of them exchange
  memory    ${count(maxTileBytes)} of ${count(target.tileMemoryBytes)} bytes on the fullest tile
  error     ${relativeError(onChip.data, onHost.data).toExponential(1)} against the host's result`);
}
