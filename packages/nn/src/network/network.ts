import type { ElementwiseOp } from "@tileconv/codelets";
import { indices } from "@tileconv/target";
import { faultName, isFault } from "../faults.js";
import { evaluate } from "../fold/evaluate.js";
import { prune } from "../passes/rewrite.js";
import { isTensorType, type TensorData, type TensorType, typeOfArray } from "../types.js";
import { conv, convTranspose, matmul } from "./convolutions.js";
import { dropout, withoutDropout } from "./dropout.js";
import {
  apply,
  cast,
  clip,
  elu,
  gelu,
  hardSigmoid,
  perChannel,
  requireNone,
  rounded,
  saturate,
} from "./elementwise.js";
import { gatherComputed, positions, put, take } from "./indexing.js";
import { Layer, type Nodes } from "./layer.js";
import type { Node, Source } from "./node.js";
import { batchNorm, groupNorm, layerNorm, lrn } from "./normalisations.js";
import type {
  Combiner,
  Constant,
  ConvLayerOptions,
  ConvTransposeOptions,
  DepthToSpaceOptions,
  DropoutOptions,
  LrnOptions,
  NormOptions,
  Operand,
  PadOptions,
  PoolOptions,
  PutOptions,
  ReduceOptions,
  ResampleOptions,
  ResizeOptions,
  ScanOptions,
  ShapedArray,
  SliceOptions,
  TakeOptions,
  Value,
} from "./options.js";
import { frozen, type Weights, withWeights } from "./parameters.js";
import { accumulate, logSoftmax, pool, reduce, softmax } from "./reductions.js";
import { gather, pad, resample, resize } from "./sampling.js";
import { scan } from "./scan.js";
import { broadcast, concat, depthToSpace, reshape, slice, spaceToDepth, tile, transpose } from "./views.js";

const sources = /* @__PURE__ */ new WeakMap<Network, () => Source>();

/** What the outputs of a network need at this moment. */
export function sourceOf(network: Network, weights?: Weights): Source {
  const read = sources.get(network);
  if (!read) throw new TypeError("expected a Network");
  return withWeights(read(), weights);
}

/** The same for inference, with its parameters as constants. The layers that are `named` stay in it. */
export function definitionOf(network: Network, weights?: Weights, named?: readonly string[]): Source {
  const source = withoutDropout(sourceOf(network, weights), named);
  return source.parameters.size > 0 ? frozen(source) : source;
}

/** The options of a layer that a trainable network learns. */
const LEARNED = ["weights", "bias", "scale", "mean", "variance", "slope"];

/**
 * A network defined in code. Each method adds a layer, checks its shapes at once and returns its result; nothing is
 * computed until `compileNetwork`. Activations are `[batch, channels, field…]`, negative axes count from the end,
 * and elementwise operands broadcast as in NumPy.
 */
export class Network {
  readonly #nodes = Object.assign(new Set<Node>(), {
    constants: new Map(),
    composites: new Map(),
    faults: [],
  }) as Set<Node> & Required<Nodes>;
  readonly #inputs = new Map<string, Node>();
  readonly #optional = new Set<Node>();
  readonly #outputs = new Map<string, Node>();
  readonly #counts = new Map<string, number>();
  readonly #parameters = new Map<Node, Float32Array>();
  readonly #parameterNames = new Map<string, Node>();
  readonly #trainable: boolean;
  #scope: string | undefined;

  /** In a `trainable` network, arrays given as weights, biases, scales, slopes or statistics become parameters. */
  constructor({ trainable = false }: { readonly trainable?: boolean } = {}) {
    this.#trainable = trainable;
    sources.set(this, () => {
      const faults = this.#nodes.faults.map(([message, found], i) => [faultName(i, message), found] as const);
      const among = (has: (node: Node) => boolean) => new Map([...this.#inputs].filter(([, node]) => has(node)));
      const inputs = among((node) => !this.#optional.has(node));
      const needed = prune({ nodes: [...this.#nodes], inputs, outputs: new Map([...this.#outputs, ...faults]) });
      const used = new Set(needed.nodes.filter(({ op }) => op === "input"));
      const parameters = new Map([...this.#parameters].filter(([node]) => used.has(node)));
      return { ...needed, inputs: among((node) => used.has(node)), parameters, composites: this.#nodes.composites };
    });
  }

  #layer(kind: string): Layer {
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return new Layer(this.#scope ?? `${kind}${count}`, this.#nodes);
  }

  #add(kind: string, x: Operand, build: (layer: Layer, x: Node) => Node): Value {
    const layer = this.#layer(kind);
    return build(layer, layer.node(x));
  }

  #declare(role: string, name: string, declared: Map<string, Node>, build: (layer: Layer) => Node): Node {
    const layer = new Layer(`${role} ${JSON.stringify(name)}`, this.#nodes);
    if (typeof name !== "string" || declared.has(name) || isFault(name))
      layer.fail(`each ${role} needs a name of its own`);
    const node = build(layer);
    declared.set(name, node);
    return node;
  }

  /** A layer's options, with parameters named `layer/option` in place of the arrays that it learns. */
  #learning<Options extends object>(layer: Layer, options: Options): Options {
    if (!this.#trainable) return options;
    const learned = Object.entries(options ?? {}).map(([role, given]) => {
      if (!LEARNED.includes(role) || this.#nodes.has(given) || typeOfArray(given?.data) !== "float32")
        return [role, given];
      let name = `${layer.name}/${role}`;
      for (let count = 2; this.#parameterNames.has(name); count++) name = `${layer.name}/${role}${count}`;
      return [role, this.parameter({ ...given, name })];
    });
    return Object.fromEntries(learned);
  }

  /**
   * Gives the layers that `build` adds a name, for errors, timings and profiles. Without one they are numbered. The
   * errors of a run start with `subject` in its place.
   */
  named<T>(name: string, build: () => T, subject?: () => string): T {
    const [outer, { faults }] = [this.#scope, this.#nodes];
    const [scope, earlier] = [outer === undefined ? name : `${outer}/${name}`, faults.length];
    this.#scope = scope;
    try {
      const result = build();
      if (subject) for (const fault of faults.slice(earlier)) fault[0] = subject() + fault[0].slice(scope.length);
      return result;
    } finally {
      this.#scope = outer;
    }
  }

  /** A tensor that is given to each run, by default of float32. If it is `optional`, only where an output needs it. */
  input(options: {
    readonly name: string;
    readonly shape: readonly number[];
    readonly type?: TensorType;
    readonly optional?: boolean;
  }): Value {
    const { name, shape, type = "float32" } = options;
    const node = this.#declare("input", name, this.#inputs, (layer) => {
      if (!isTensorType(type)) layer.fail(`there is no type ${JSON.stringify(type)}`);
      return layer.add({ op: "input" }, [], layer.shape("the shape", shape), type);
    });
    if (options.optional) this.#optional.add(node);
    return rounded(new Layer(node.name, this.#nodes), node);
  }

  /** Weights that training changes, with their first values. Several layers may share them. Otherwise they are a constant. */
  parameter({ name, data, shape }: { readonly name: string } & ShapedArray): Value {
    return this.#declare("parameter", name, this.#parameterNames, (layer) => {
      layer.constant(data, shape);
      if (typeOfArray(data) !== "float32") layer.fail("its data must be a Float32Array");
      const node = new Layer(name, this.#nodes).add({ op: "input" }, [], shape);
      this.#parameters.set(node, data);
      return node;
    });
  }

  /** Makes `value` a result of each run. */
  output(name: string, value: Operand): void {
    this.#declare("output", name, this.#outputs, (layer) => rounded(layer, layer.node(value)));
  }

  /** A constant that several layers can share. Layers also take arrays and numbers directly. */
  constant(array: ShapedArray<TensorData> | Constant | number, type?: TensorType): Value {
    return this.#layer("constant").node(array, type);
  }

  /**
   * A value's elements, worked out at once, unless they depend on an input or on a convolution, pool or interpolation.
   * `reserve` hears of each array before it is made, and may throw.
   */
  known(value: Operand, reserve?: (bytes: number) => void): Constant | undefined {
    const layer = this.#layer("known");
    const node = layer.node(value);
    const data = node.varies ? undefined : evaluate(rounded(layer, node), reserve);
    return data && { data, shape: node.shape, type: node.type };
  }

  /** Makes a run fail, with the layer's name and `problem`, if any element of `wrong` is not 0. A `{}` there shows such an element of `shown`. */
  requireNone(wrong: Operand, problem: string, shown: Operand = 0): void {
    const layer = this.#layer("check");
    requireNone(layer, layer.node(wrong), layer.node(shown), problem);
  }

  /** `x` in another type. A float goes towards zero and stops at the ends of int64, and integers wrap. */
  cast(x: Operand, type: TensorType): Value {
    return this.#add("cast", x, (layer, input) => cast(layer, input, type));
  }

  /** The nearest value to each float, ties to even, that an integer type of 8 to 32 bits has. */
  saturate(x: Operand, type: TensorType): Value {
    return this.#add("saturate", x, (layer, input) => saturate(layer, input, type));
  }

  /** A convolution. The weights may be constants or computed. An int16 input and 8-bit weights give exact int32 sums. */
  conv(x: Operand, options: ConvLayerOptions): Value {
    return this.#add("conv", x, (layer, input) => conv(layer, input, this.#learning(layer, options)));
  }

  /** A transposed convolution. */
  convTranspose(x: Operand, options: ConvTransposeOptions): Value {
    return this.#add("convTranspose", x, (layer, input) => convTranspose(layer, input, this.#learning(layer, options)));
  }

  /** A matrix product as in NumPy: leading axes broadcast, and either operand may be a vector. Types are as in `conv`, or any one integer type. */
  matmul(a: Operand, b: Operand): Value {
    return this.#add("matmul", a, (layer, left) =>
      matmul(layer, left, layer.node(this.#learning(layer, { weights: b }).weights)),
    );
  }

  /** A fully-connected layer over the last axis, with weights `[outputs, inputs]` and bias `[outputs]`. */
  linear(x: Operand, options: { readonly weights: Operand; readonly bias?: Operand }): Value {
    return this.#add("linear", x, (layer, input) => {
      const { weights, bias } = this.#learning(layer, options);
      const product = matmul(layer, input, transpose(layer, layer.node(weights), [1, 0]));
      return bias === undefined ? product : apply(layer, "add", product, layer.node(bias));
    });
  }

  /** Any elementwise function, such as `apply("exp", x)`, `apply("pow", x, 2)` or `apply("where", mask, a, b)`. */
  apply(op: ElementwiseOp, ...operands: Operand[]): Value {
    const layer = this.#layer(op);
    return apply(
      layer,
      op,
      ...operands.map((operand) => (typeof operand === "number" ? operand : layer.node(operand))),
    );
  }

  /** `a + b`. */
  add(a: Operand, b: Operand): Value {
    return this.apply("add", a, b);
  }

  /** `a − b`. */
  sub(a: Operand, b: Operand): Value {
    return this.apply("sub", a, b);
  }

  /** `a · b`. */
  mul(a: Operand, b: Operand): Value {
    return this.apply("mul", a, b);
  }

  /** `a / b`. */
  div(a: Operand, b: Operand): Value {
    return this.apply("div", a, b);
  }

  /** `max(x, 0)`. */
  relu(x: Operand): Value {
    return this.apply("relu", x);
  }

  /** Scales negative elements by one slope, or by one for each channel. */
  leakyRelu(x: Operand, slope: Operand = 0.01): Value {
    return this.#add("leakyRelu", x, (layer, input) =>
      apply(
        layer,
        "prelu",
        input,
        typeof slope === "number"
          ? slope
          : perChannel(layer, "the slope", layer.node(this.#learning(layer, { slope }).slope), input),
      ),
    );
  }

  /** Holds `x` between the limits that are given. */
  clip(x: Operand, limits: { readonly min?: Operand; readonly max?: Operand }): Value {
    return this.#add("clip", x, (layer, input) => {
      const [min, max] = [limits.min, limits.max].map((limit) =>
        limit === undefined ? limit : layer.node(limit, input.type),
      );
      return clip(layer, input, min, max);
    });
  }

  /** `1 / (1 + e^−x)`. */
  sigmoid(x: Operand): Value {
    return this.apply("sigmoid", x);
  }

  /** `x · sigmoid(x)`. */
  silu(x: Operand): Value {
    return this.#add("silu", x, (layer, input) => apply(layer, "mul", input, apply(layer, "sigmoid", input)));
  }

  /** `alpha · x + beta`, held between 0 and 1. The defaults are 1/6 and 1/2. */
  hardSigmoid(
    x: Operand,
    { alpha = 1 / 6, beta = 0.5 }: { readonly alpha?: number; readonly beta?: number } = {},
  ): Value {
    return this.#add("hardSigmoid", x, (layer, input) => hardSigmoid(layer, input, alpha, beta));
  }

  /** `x · hardSigmoid(x)`. */
  hardSwish(x: Operand): Value {
    return this.#add("hardSwish", x, (layer, input) =>
      apply(layer, "mul", input, hardSigmoid(layer, input, 1 / 6, 0.5)),
    );
  }

  /** `alpha · (e^x − 1)` where `x` is negative. */
  elu(x: Operand, alpha = 1): Value {
    return this.#add("elu", x, (layer, input) => elu(layer, input, alpha));
  }

  /** `x · Φ(x)`, exactly or by the usual approximation. */
  gelu(x: Operand, approximate: "none" | "tanh" = "none"): Value {
    return this.#add("gelu", x, (layer, input) => gelu(layer, input, approximate));
  }

  /** `x · tanh(softplus(x))`. */
  mish(x: Operand): Value {
    return this.#add("mish", x, (layer, input) =>
      apply(layer, "mul", input, apply(layer, "tanh", apply(layer, "softplus", input))),
    );
  }

  /** The largest element of each window. Padding is not data. */
  maxPool(x: Operand, options: PoolOptions): Value {
    return this.#add("maxPool", x, (layer, input) => pool(layer, input, "max", options));
  }

  /** The mean of each window. */
  averagePool(x: Operand, options: PoolOptions): Value {
    return this.#add("averagePool", x, (layer, input) => pool(layer, input, "average", options));
  }

  /** The mean or the maximum of each channel's field, whose axes stay at size 1. */
  globalPool(x: Operand, op: "mean" | "max" = "mean"): Value {
    return this.#add("globalPool", x, (layer, input) => {
      const axes = indices(layer.fieldRank(input)).map((axis) => axis + 2);
      return reduce(layer, input, { op, axes, keepAxes: true });
    });
  }

  /** Combines each element of an axis with all before it, as a running sum does. */
  accumulate(x: Operand, { axis, combine = "add" }: { readonly axis: number; readonly combine?: Combiner }): Value {
    return this.#add("accumulate", x, (layer, input) => accumulate(layer, input, { axis, combine }));
  }

  /** Runs a step for each element of the sequences. Gives the last states, and the steps' outputs along a new first axis. */
  scan(options: ScanOptions): { states: Value[]; outputs: Value[] } {
    return scan(this.#layer("scan"), options);
  }

  /** A sum, product, mean, minimum, maximum or norm over some axes. */
  reduce(x: Operand, options: ReduceOptions): Value {
    return this.#add("reduce", x, (layer, input) => reduce(layer, input, options));
  }

  /** Softmax over one axis, or over several together. */
  softmax(x: Operand, axes: number | readonly number[] = -1): Value {
    return this.#add("softmax", x, (layer, input) => softmax(layer, input, [axes].flat()));
  }

  /** The logarithm of `softmax`. */
  logSoftmax(x: Operand, axes: number | readonly number[] = -1): Value {
    return this.#add("logSoftmax", x, (layer, input) => logSoftmax(layer, input, [axes].flat()));
  }

  /** Normalises by given statistics. Every operand is `[channels]`. If they are parameters, training follows each batch's own. */
  batchNorm(x: Operand, options: NormOptions & { readonly mean: Operand; readonly variance: Operand }): Value {
    return this.#add("batchNorm", x, (layer, input) => batchNorm(layer, input, this.#learning(layer, options)));
  }

  /** Normalises each group of channels in each sample. Scale and bias are `[channels]`. */
  groupNorm(x: Operand, options: NormOptions & { readonly groups: number }): Value {
    return this.#add("groupNorm", x, (layer, input) => groupNorm(layer, input, this.#learning(layer, options)));
  }

  /** Normalises each channel of each sample. Scale and bias are `[channels]`. */
  instanceNorm(x: Operand, options: NormOptions = {}): Value {
    return this.#add("instanceNorm", x, (layer, input) =>
      groupNorm(layer, input, { ...this.#learning(layer, options), groups: input.shape[1] }),
    );
  }

  /** Normalises over `axes`, by default the last. Scale and bias broadcast to `x`. */
  layerNorm(x: Operand, options: NormOptions & { readonly axes?: readonly number[] } = {}): Value {
    return this.#add("layerNorm", x, (layer, input) => layerNorm(layer, input, this.#learning(layer, options)));
  }

  /** Local response normalisation across channels. */
  lrn(x: Operand, options: LrnOptions): Value {
    return this.#add("lrn", x, (layer, input) => lrn(layer, input, options));
  }

  /** In a trainer, sets a random share of `x` to 0 and scales up the rest. Anywhere else it is `x`. */
  dropout(x: Operand, options: DropoutOptions): Value {
    return this.#add("dropout", x, (layer, input) => dropout(layer, input, options));
  }

  /** The same elements in another shape. One size may be −1. */
  reshape(x: Operand, shape: readonly number[]): Value {
    return this.#add("reshape", x, (layer, input) => reshape(layer, input, shape));
  }

  /** Axis `i` of the result is axis `order[i]` of `x`. */
  transpose(x: Operand, order: readonly number[]): Value {
    return this.#add("transpose", x, (layer, input) => transpose(layer, input, order));
  }

  /** Evenly spaced elements of one axis. */
  slice(x: Operand, options: SliceOptions): Value {
    return this.#add("slice", x, (layer, input) => slice(layer, input, options));
  }

  /** Repeats `x` along new leading axes and along those of size 1. */
  broadcast(x: Operand, shape: readonly number[]): Value {
    return this.#add("broadcast", x, (layer, input) => broadcast(layer, input, shape));
  }

  /** Repeats the whole of each axis. */
  tile(x: Operand, repeats: readonly number[]): Value {
    return this.#add("tile", x, (layer, input) => tile(layer, input, repeats));
  }

  /** Joins tensors along an axis, by default the channels. */
  concat(values: readonly Operand[], axis = 1): Value {
    const layer = this.#layer("concat");
    return concat(
      layer,
      values.map((value) => layer.node(value)),
      axis,
    );
  }

  /** Adds elements at the ends of axes. */
  pad(x: Operand, options: PadOptions): Value {
    return this.#add("pad", x, (layer, input) => pad(layer, input, options));
  }

  /**
   * Picks elements of an axis, which the shape of the indices then replaces. Negative indices count from the end, and one
   * outside the axis is an error. They are a list, by default of one axis, or an integer value of the network.
   */
  gather(
    x: Operand,
    options: { readonly axis: number; readonly indices: ArrayLike<number> | Value; readonly shape?: readonly number[] },
  ): Value {
    const { axis, indices } = options;
    return this.#add("gather", x, (layer, input) =>
      "length" in indices
        ? gather(layer, input, axis, indices, options.shape ?? [indices.length])
        : gatherComputed(layer, input, axis, layer.node(indices)),
    );
  }

  /** Integer indices along an axis of `shape`, as the int32s that `take` and `put` need. They are checked as in `gather`. */
  positions(indices: Operand, { shape, axis }: { readonly shape: readonly number[]; readonly axis: number }): Value {
    return this.#add("positions", indices, (layer, input) => positions(layer, input, shape, layer.axis(axis, shape)));
  }

  /** `result[…, i, …] = x[…, indices[…, i, …], …]` along an axis. On the other axes, `x` broadcasts too. */
  take(x: Operand, options: TakeOptions): Value {
    return this.#add("take", x, (layer, input) => take(layer, input, options));
  }

  /** `x`, with `updates[…, i, …]` written to `[…, indices[…, i, …], …]` along an axis. */
  put(x: Operand, options: PutOptions): Value {
    return this.#add("put", x, (layer, input) => put(layer, input, options));
  }

  /** Weighted sums along one axis, from a table. Any separable interpolation is one of these for each axis. */
  resample(x: Operand, options: ResampleOptions): Value {
    return this.#add("resample", x, (layer, input) => resample(layer, input, options));
  }

  /** Enlarges or shrinks the field. */
  resize(x: Operand, options: ResizeOptions): Value {
    return this.#add("resize", x, (layer, input) => resize(layer, input, options));
  }

  /** Moves channels into blocks of pixels; also known as pixel shuffle. */
  depthToSpace(x: Operand, options: DepthToSpaceOptions): Value {
    return this.#add("depthToSpace", x, (layer, input) => depthToSpace(layer, input, options));
  }

  /** Undoes `depthToSpace` in its default order. */
  spaceToDepth(x: Operand, { block }: { readonly block: number }): Value {
    return this.#add("spaceToDepth", x, (layer, input) => spaceToDepth(layer, input, block));
  }
}
