import type { ConvParams, OperandTransform } from "@tileconv/planner";

// Written straight from the definition, in float64. It shares only types with the code that it checks, so it neither
// validates parameters nor rounds operands.

/** A float64 result in PyTorch's order. */
export interface ReferenceResult {
  readonly data: Float64Array;
  readonly shape: number[];
}

const volume = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

/** Where each kept element of an operand sits along dimension `d` after its transform. */
function place(size: number, transform: Partial<OperandTransform> | undefined, d: number) {
  const first = transform?.truncationLower?.[d] ?? 0;
  const kept = size - first - (transform?.truncationUpper?.[d] ?? 0);
  const dilation = transform?.dilation?.[d] ?? 1;
  const lower = transform?.paddingLower?.[d] ?? 0;
  const extent = lower + (kept === 0 ? 0 : (kept - 1) * dilation + 1) + (transform?.paddingUpper?.[d] ?? 0);
  const elementAt = new Map<number, number>();
  for (let j = 0; j < kept; j++) {
    const position = lower + j * dilation;
    elementAt.set(transform?.flip?.[d] ? extent - 1 - position : position, first + j);
  }
  return { extent, elementAt };
}

/** For each kernel element of dimension `d`, the outputs and inputs that it joins. */
function dimensionTaps(params: ConvParams, d: number) {
  const input = place(params.inputShape[d], params.input, d);
  const kernel = place(params.kernelShape[d], params.kernel, d);
  const skipped = params.output?.truncationLower?.[d] ?? 0;
  const stride = params.output?.stride?.[d] ?? 1;
  const lower = params.output?.paddingLower?.[d] ?? 0;
  const raw = input.extent - kernel.extent + 1;
  const windows = Math.ceil((raw - skipped - (params.output?.truncationUpper?.[d] ?? 0)) / stride);
  const taps = Array.from({ length: params.kernelShape[d] }, () => ({ ys: [] as number[], xs: [] as number[] }));
  for (const [position, k] of kernel.elementAt) {
    for (let window = 0; window < windows; window++) {
      const x = input.elementAt.get(skipped + window * stride + position);
      if (x === undefined) continue;
      taps[k].ys.push(lower + window);
      taps[k].xs.push(x);
    }
  }
  return { taps, outputSize: lower + windows + (params.output?.paddingUpper?.[d] ?? 0) };
}

/** Every combination of an outer flat index with an index into a further dimension of `size`. */
function extend(outer: Int32Array, inner: readonly number[], size: number): Int32Array {
  const flat = new Int32Array(outer.length * inner.length);
  for (let a = 0, n = 0; a < outer.length; a++) for (const index of inner) flat[n++] = outer[a] * size + index;
  return flat;
}

/** One weight's products: `input[x + xs[n]]` goes to `output[y + ys[n]]`. */
type Products = (w: number, x: number, xs: Int32Array, y: number, ys: Int32Array) => void;

function geometry(params: ConvParams) {
  const { batchSize = 1, groups = 1, inChannels, outChannels, inputShape, kernelShape } = params;
  const dimensions = inputShape.map((_, d) => dimensionTaps(params, d));
  const outputShape = dimensions.map(({ outputSize }) => outputSize);
  const [inputSize, kernelSize, outputSize] = [inputShape, kernelShape, outputShape].map(volume);

  function visit(products: Products, d: number, k: number, xs: Int32Array, ys: Int32Array): void {
    if (d < dimensions.length) {
      for (const [i, tap] of dimensions[d].taps.entries()) {
        const flat = k * kernelShape[d] + i;
        visit(products, d + 1, flat, extend(xs, tap.xs, inputShape[d]), extend(ys, tap.ys, outputShape[d]));
      }
      return;
    }
    for (let b = 0; b < batchSize; b++) {
      for (let o = 0; o < groups * outChannels; o++) {
        const firstChannel = (b * groups + Math.floor(o / outChannels)) * inChannels;
        const y = (b * groups * outChannels + o) * outputSize;
        for (let i = 0; i < inChannels; i++) {
          products((o * inChannels + i) * kernelSize + k, (firstChannel + i) * inputSize, xs, y, ys);
        }
      }
    }
  }

  return {
    input: [batchSize, groups * inChannels, ...inputShape],
    weights: [groups * outChannels, inChannels, ...kernelShape],
    output: [batchSize, groups * outChannels, ...outputShape],
    forEachWeight: (products: Products) => visit(products, 0, 0, new Int32Array(1), new Int32Array(1)),
  };
}

function operand(name: string, values: ArrayLike<number>, shape: readonly number[]): Float64Array {
  if (values.length === volume(shape)) return Float64Array.from(values);
  throw new RangeError(`${name} has ${values.length} elements, but its shape ${shape.join("×")} has ${volume(shape)}`);
}

/** The forward pass. `bias` has an entry per output channel, and is added to output padding too. */
export function referenceConv(
  params: ConvParams,
  operands: { input: ArrayLike<number>; weights: ArrayLike<number>; bias?: ArrayLike<number> },
): ReferenceResult {
  const shapes = geometry(params);
  const input = operand("input", operands.input, shapes.input);
  const weights = operand("weights", operands.weights, shapes.weights);
  const data = new Float64Array(volume(shapes.output));
  shapes.forEachWeight((w, x, xs, y, ys) => {
    const weight = weights[w];
    for (let n = 0; n < xs.length; n++) data[y + ys[n]] += input[x + xs[n]] * weight;
  });
  if (operands.bias) {
    const bias = operand("bias", operands.bias, [shapes.output[1]]);
    const fieldSize = volume(shapes.output.slice(2));
    for (let n = 0; n < data.length; n++) data[n] += bias[Math.floor(n / fieldSize) % bias.length];
  }
  return { data, shape: shapes.output };
}

/** The gradient with respect to the input. `params` are the forward ones. */
export function referenceInputGradient(
  params: ConvParams,
  operands: { outputGradient: ArrayLike<number>; weights: ArrayLike<number> },
): ReferenceResult {
  const shapes = geometry(params);
  const gradient = operand("outputGradient", operands.outputGradient, shapes.output);
  const weights = operand("weights", operands.weights, shapes.weights);
  const data = new Float64Array(volume(shapes.input));
  shapes.forEachWeight((w, x, xs, y, ys) => {
    const weight = weights[w];
    for (let n = 0; n < xs.length; n++) data[x + xs[n]] += gradient[y + ys[n]] * weight;
  });
  return { data, shape: shapes.input };
}

/** The gradient with respect to the weights. `params` are the forward ones. */
export function referenceWeightGradient(
  params: ConvParams,
  operands: { outputGradient: ArrayLike<number>; input: ArrayLike<number> },
): ReferenceResult {
  const shapes = geometry(params);
  const gradient = operand("outputGradient", operands.outputGradient, shapes.output);
  const input = operand("input", operands.input, shapes.input);
  const data = new Float64Array(volume(shapes.weights));
  shapes.forEachWeight((w, x, xs, y, ys) => {
    let sum = 0;
    for (let n = 0; n < xs.length; n++) sum += input[x + xs[n]] * gradient[y + ys[n]];
    data[w] += sum;
  });
  return { data, shape: shapes.weights };
}

/**
 * The largest difference from the reference over the reference's largest finite magnitude. It is never NaN: a NaN or
 * an infinity that the two do not share, or any difference from a reference of zeros, gives Infinity.
 */
export function relativeError(actual: ArrayLike<number>, reference: ArrayLike<number>): number {
  if (actual.length !== reference.length) {
    throw new RangeError(`the result has ${actual.length} elements, but the reference has ${reference.length}`);
  }
  let [difference, magnitude] = [0, 0];
  for (let n = 0; n < reference.length; n++) {
    if (Number.isFinite(actual[n]) && Number.isFinite(reference[n])) {
      difference = Math.max(difference, Math.abs(actual[n] - reference[n]));
      magnitude = Math.max(magnitude, Math.abs(reference[n]));
    } else if (!Object.is(actual[n], reference[n])) return Number.POSITIVE_INFINITY;
  }
  return difference === 0 ? 0 : difference / magnitude;
}
