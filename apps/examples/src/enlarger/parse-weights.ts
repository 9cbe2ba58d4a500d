import type { ShapedArray } from "@tileconv/nn";

/** A convolution's operands, with the weights in tileconv's order: `[outChannels, inChannels, height, width]`. */
export interface LayerWeights {
  readonly weights: ShapedArray;
  readonly bias: ShapedArray;
}

interface Manifest {
  readonly weightsManifest: [{ paths: [string]; weights: { name: string; shape: number[] }[] }];
}

/** From Keras's `[height, width, inChannels, outChannels]`. */
function reorder({ data, shape: [height, width, inChannels, outChannels] }: ShapedArray): ShapedArray {
  const taps = height * width;
  const reordered = data.map((_, index) => {
    const [tap, pair] = [index % taps, Math.floor(index / taps)];
    return data[(tap * inChannels + (pair % inChannels)) * outChannels + Math.floor(pair / inChannels)];
  });
  return { data: reordered, shape: [outChannels, inChannels, height, width] };
}

/** Gives each layer's weights by its Keras name, from a TensorFlow.js model whose values are in one file. */
export function parseWeights(manifest: Manifest, bytes: ArrayBuffer): (layer: string) => LayerWeights {
  const [{ weights }] = manifest.weightsManifest;
  const values = new Float32Array(bytes);
  const tensors: Record<string, ShapedArray> = {};
  let offset = 0;
  for (const { name, shape } of weights) {
    const data = values.subarray(offset, offset + shape.reduce((a, b) => a * b));
    tensors[name] = { data, shape };
    offset += data.length;
  }
  return (layer) => ({ weights: reorder(tensors[`${layer}/kernel`]), bias: tensors[`${layer}/bias`] });
}
