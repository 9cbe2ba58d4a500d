import type { TensorData, TensorType } from "../types.js";

/** A tensor inside a network: an input, a constant or a layer's result. */
export interface Value {
  readonly shape: readonly number[];
  readonly type: TensorType;
}

/** Numbers in row-major order, with their shape. */
export interface ShapedArray<Data extends TensorData = Float32Array> {
  readonly data: Data;
  readonly shape: readonly number[];
}

/** An array with its type, which tells a bool from a uint8, and a 16-bit float from a float32. */
export interface Constant extends ShapedArray<TensorData>, Value {}

/** What a layer takes. Arrays are not copied: leave them unchanged until the network is compiled. */
export type Operand = Value | ShapedArray<TensorData> | Constant | number;

/** One number for every axis, or one each. */
export type PerAxis = number | readonly number[];

/** The same at both ends of each axis, or apart. */
export type Padding = PerAxis | { readonly lower: PerAxis; readonly upper: PerAxis };

/** How a window moves over the axes that follow batch and channels. */
export interface WindowOptions {
  readonly stride?: PerAxis;
  readonly dilation?: PerAxis;
  /** `"same"` pads so that the result has `ceil(size / stride)` elements; an odd one goes at the upper end. */
  readonly padding?: Padding | "same";
}

/** A convolution over any number of axes. */
export interface ConvLayerOptions extends WindowOptions {
  /** `[outChannels, inChannels / groups, kernel…]`. */
  readonly weights: Operand;
  /** `[outChannels]`. */
  readonly bias?: Operand;
  readonly groups?: number;
}

/** A transposed convolution. Its `padding` is cut off the result, and may be negative. */
export interface ConvTransposeOptions extends Omit<ConvLayerOptions, "weights" | "padding"> {
  /** `[inChannels, outChannels / groups, kernel…]`. */
  readonly weights: Operand;
  readonly padding?: Padding;
  /** Elements added at the upper end of each axis. */
  readonly outputPadding?: PerAxis;
}

/** A pool. The stride defaults to the kernel's size. */
export interface PoolOptions extends WindowOptions {
  readonly kernel: PerAxis;
  /** Keeps a last window that hangs over the end, unless it would start in the padding. */
  readonly ceil?: boolean;
  /** Whether an average divides by the padding too. It never counts what `ceil` adds. */
  readonly countPadding?: boolean;
}

/** A reduction. `"l2"` is the root of the sum of squares. */
export interface ReduceOptions {
  readonly op: "sum" | "product" | "mean" | "min" | "max" | "l2";
  /** The default is all of them. */
  readonly axes?: readonly number[];
  /** Keeps the reduced axes, at size 1. */
  readonly keepAxes?: boolean;
}

/** How two elements are made one. */
export type Combiner = "add" | "mul" | "min" | "max";

/** Indices along an axis. They are int32s with the tensor's rank, and broadcast. Any outside the axis stand for its last element. */
export interface TakeOptions {
  readonly axis: number;
  readonly indices: Operand;
}

/** Elements to write at indices, in order. On the other axes they have the tensor's sizes. */
export interface PutOptions extends TakeOptions {
  readonly updates: Operand;
  /** By default an update replaces the element. */
  readonly combine?: Combiner;
}

/** A recurrence along the first axis of some tensors. */
export interface ScanOptions {
  /** The first values of what each step hands to the next. */
  readonly states: readonly Operand[];
  /** At least one. */
  readonly sequences: readonly Operand[];
  /** Adds the layers of one step, given an element of each sequence. It may also use any earlier value. */
  step(
    states: Value[],
    elements: Value[],
  ): { readonly states: readonly Operand[]; readonly outputs: readonly Operand[] };
}

/** What follows a normalisation: `normalised · scale + bias`. */
export interface NormOptions {
  readonly scale?: Operand;
  readonly bias?: Operand;
  /** Added to the variance. The default is 1e-5. */
  readonly epsilon?: number;
}

/** What a dropout drops. */
export interface DropoutOptions {
  /** The chance that an element is dropped. */
  readonly rate: number;
  /** The axes along which elements are drawn apart, by default all. `[0, 1]` drops whole channels, and `[0]` samples. */
  readonly axes?: readonly number[];
  /** The result of another dropout. With the same rate and axes, this one drops the same places. */
  readonly like?: Value;
}

/** `x / (bias + alpha / size · Σ x²)^beta`, over `size` neighbouring channels. */
export interface LrnOptions {
  readonly size: number;
  /** The default is 1e-4. */
  readonly alpha?: number;
  /** The default is 0.75. */
  readonly beta?: number;
  /** The default is 1. */
  readonly bias?: number;
}

/** Elements `start`, `start + step`, … of an axis, stopping before `end`. Going down, an `end` of −1 includes 0. */
export interface SliceOptions {
  readonly axis: number;
  readonly start: number;
  readonly end: number;
  readonly step?: number;
}

/** Padding of every axis. A negative amount cuts, before anything is added. */
export interface PadOptions {
  readonly lower: readonly number[];
  readonly upper: readonly number[];
  /** The default is `"constant"`. */
  readonly mode?: "constant" | "reflect" | "edge" | "wrap";
  /** The constant. The default is 0. */
  readonly value?: number;
}

/** `result[i] = Σ weights[i·taps + t] · x[indices[i·taps + t]]` along one axis. */
export interface ResampleOptions {
  readonly axis: number;
  readonly taps: number;
  readonly indices: ArrayLike<number>;
  readonly weights: ArrayLike<number>;
}

/** A new size for the axes that follow batch and channels, with samples at the centres of the pixels. */
export interface ResizeOptions {
  readonly size: readonly number[];
  /** The default is `"linear"`. Cubic is Keys' kernel with a = −0.75. */
  readonly mode?: "nearest" | "linear" | "cubic";
}

/** Moves channels into square blocks of pixels. */
export interface DepthToSpaceOptions {
  readonly block: number;
  /** `"DCR"` (the default; TensorFlow's) reads channels as `[row, column, channel]`, `"CRD"` (PyTorch's) as `[channel, row, column]`. */
  readonly order?: "DCR" | "CRD";
}
