import type { ConvParams } from "tileconv";
import { type NodeSpec, type TensorSpec, writeModel } from "./onnx-writer.js";
import { scaledWeights, seededRandom, uniform } from "./random.js";

/** A convolution with a square kernel, "same" padding, a bias and a ReLU. */
export interface ChainLayer {
  readonly outChannels: number;
  readonly kernel: number;
  readonly stride?: number;
  readonly dilation?: number;
  readonly depthwise?: boolean;
}

/** Layers that each feed the next. */
export interface Chain {
  readonly channels: number;
  readonly height: number;
  readonly width: number;
  readonly layers: readonly ChainLayer[];
}

/** A layer with every size worked out. */
export interface SizedLayer extends Required<ChainLayer> {
  readonly inChannels: number;
  readonly inputShape: readonly number[];
  readonly padding: number;
  readonly weightShape: readonly [number, number, number, number];
}

export function sizeLayers(chain: Chain): SizedLayer[] {
  let inChannels = chain.channels;
  let inputShape = [chain.height, chain.width];
  return chain.layers.map(({ outChannels, kernel, stride = 1, dilation = 1, depthwise = false }) => {
    const padding = (dilation * (kernel - 1)) / 2;
    const weightShape = [outChannels, depthwise ? 1 : inChannels, kernel, kernel] as const;
    const layer = { inChannels, outChannels, inputShape, kernel, stride, dilation, depthwise, padding, weightShape };
    inChannels = outChannels;
    inputShape = inputShape.map((size) => Math.ceil(size / stride));
    return layer;
  });
}

/** The same values on every call, so that an engine that reads no ONNX can be given them too. */
export function layerOperands(layer: SizedLayer, index: number): { weights: Float32Array; bias: Float32Array } {
  const random = seededRandom(index);
  return { weights: scaledWeights(random, layer.weightShape), bias: uniform(random, layer.outChannels, -0.1, 0.1) };
}

export function layerParams(layer: SizedLayer): ConvParams {
  const both = (value: number): number[] => [value, value];
  return {
    groups: layer.depthwise ? layer.inChannels : 1,
    inChannels: layer.depthwise ? 1 : layer.inChannels,
    outChannels: layer.depthwise ? 1 : layer.outChannels,
    inputShape: layer.inputShape,
    kernelShape: both(layer.kernel),
    input: { paddingLower: both(layer.padding), paddingUpper: both(layer.padding) },
    kernel: { dilation: both(layer.dilation) },
    output: { stride: both(layer.stride) },
  };
}

/** The chain as an ONNX file, from `input` to `output`. */
export function chainModel(chain: Chain): Uint8Array {
  const initializers: Record<string, TensorSpec> = {};
  const valueName = (index: number): string =>
    index === 0 ? "input" : index === chain.layers.length ? "output" : `activations${index}`;
  const nodes = sizeLayers(chain).flatMap((layer, i): NodeSpec[] => {
    const { weights, bias } = layerOperands(layer, i);
    initializers[`weights${i}`] = { shape: layer.weightShape, data: weights };
    initializers[`bias${i}`] = { shape: [layer.outChannels], data: bias };
    const attributes = {
      kernel_shape: [layer.kernel, layer.kernel],
      strides: [layer.stride, layer.stride],
      dilations: [layer.dilation, layer.dilation],
      pads: Array(4).fill(layer.padding),
      group: layer.depthwise ? layer.inChannels : 1,
    };
    const inputs = [valueName(i), `weights${i}`, `bias${i}`];
    return [
      { op: "Conv", name: `conv${i}`, inputs, outputs: [`sums${i}`], attributes },
      { op: "Relu", inputs: [`sums${i}`], outputs: [valueName(i + 1)] },
    ];
  });
  const inputs = [{ name: "input", shape: [1, chain.channels, chain.height, chain.width] }];
  return writeModel({ inputs, outputs: [{ name: "output" }], initializers, nodes });
}
