import { type CompileOptions, checkArrays, compile, type Profile, type RunOptions } from "@tileconv/engine";
import { copy, denseStrides, Graph, type Program, product, sequence, type Tensor } from "@tileconv/graph";
import type { BackendName } from "@tileconv/jit";
import {
  type ConvOptions,
  type FullConvOptions,
  type FullConvParams,
  type LayerRecord,
  layerLabel,
  type OperandName,
  type Plan,
  planConv,
  planHostConv,
  resolveOptions,
  resolveParams,
  splitLayerRecord,
  tensorShapes,
} from "@tileconv/planner";
import { addPass } from "./add-pass.js";
import { inOwnTree } from "./convolution.js";
import { createInput, createOutputGradient, createWeights } from "./create-operands.js";
import { publicShape } from "./layer-tensors.js";
import { PASSES, passContext } from "./pass.js";

/** Operands in PyTorch's order. `layout: "channels-last"` moves the channels of all but the weights to the end. */
export interface ConvOperands {
  readonly input?: Float32Array;
  readonly weights?: Float32Array;
  readonly outputGradient?: Float32Array;
}

/** The operands given here are constants, and are copied before the returned promise settles. */
export interface CompileConvOptions extends ConvOptions, ConvOperands, Pick<CompileOptions, "guardWords"> {
  /** One value for each output channel of the forward pass. */
  readonly bias?: Float32Array;
}

export interface ConvRunOptions extends Pick<RunOptions, "signal" | "onProgress"> {
  /** The array to write the result into, instead of a new one. */
  readonly into?: Float32Array;
}

export interface ConvResult {
  readonly data: Float32Array;
  readonly shape: number[];
}

/** A convolution that is ready to run. Overlapping calls queue. */
export interface CompiledConv extends Disposable {
  readonly plan: Plan;
  /** The back end that runs its kernels. */
  readonly backend: BackendName;
  /** Why `"auto"` could not use native code, if it could not. */
  readonly backendNote?: string;
  /** Takes the operands of the pass that were not given when compiling. */
  run(operands?: ConvOperands, options?: ConvRunOptions): Promise<ConvResult>;
  /** Runs a few times, and gives the measured steps of the fastest run. A cycle of this profile is a nanosecond. */
  measure(operands?: ConvOperands, options?: { readonly runs?: number }): Promise<Profile>;
  /** Frees its code and memory at once. Runs that have not finished reject. */
  dispose(): void;
}

const MAX_BYTES = 2 ** 32;

/** Builds the graph of one pass, with its operands and result in the caller's order. */
class FrontDoor {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly #params: FullConvParams;
  readonly #options: FullConvOptions;
  readonly #constants: ConvOperands;

  constructor(params: FullConvParams, options: FullConvOptions, constants: ConvOperands) {
    this.graph = new Graph(options);
    const constantWeights = constants[PASSES[options.pass].weights.tensor] !== undefined;
    this.plan = this.#onHost ? planHostConv(params, options, { constantWeights }) : planConv(params, options);
    this.#params = params;
    this.#options = { ...options, plan: this.plan };
    this.#constants = constants;
  }

  get #onHost(): boolean {
    return this.graph.target.kind === "host";
  }

  build(biasData: Float32Array | undefined): { program: Program; shape: readonly number[] } {
    const { graph } = this;
    const context = passContext(graph, { params: this.#params, options: this.#options }, this.#options.pass);
    const { input, weights, result } = PASSES[context.pass];
    const tensors = Object.fromEntries([input, weights].map(({ tensor }) => [tensor, this.#operand(tensor)]));
    const bias = biasData && this.#bias(biasData);
    const { output, program } = inOwnTree(graph, context.name, (tree) => addPass(context, tree, { ...tensors, bias }));
    const from = this.#asGiven(result.tensor, output);
    const dense = denseStrides(from.shape);
    const inOrder = from.strided()?.strides.every((stride, axis) => from.shape[axis] === 1 || stride === dense[axis]);
    // On a chip, reading the result is the host's work and no part of the program.
    const to =
      inOrder || !this.#onHost ? from : graph.addVariable({ name: "result", shape: from.shape, type: from.type });
    graph.addOutput("result", to);
    const arrange = to === from ? [] : [copy({ name: `${context.name}/arrange result`, from, to })];
    return { program: sequence([program, ...arrange]), shape: to.shape };
  }

  #asGiven(name: OperandName, tensor: Tensor): Tensor {
    return this.#options.layout === "channels-last" && name !== "weights"
      ? tensor.moveAxis(1, tensor.rank - 1)
      : tensor;
  }

  #operand(name: OperandName): Tensor {
    const { graph } = this;
    const params = this.#params;
    const data = this.#constants[name];
    const lifetime = data ? "constant" : "temporary";
    const shape = publicShape(params, name);
    const last = this.#options.layout === "channels-last" && name !== "weights";
    let tensor: Tensor;
    if (this.#onHost || (last && data)) {
      const stored = last ? [shape[0], ...shape.slice(2), shape[1]] : shape;
      const format = { type: params.inputType, quarter: params.quarter[name] };
      const variable = graph.addVariable({ name, shape: stored, lifetime, data, ...format });
      if (!this.#onHost) graph.mapLinearly(variable);
      tensor = last ? variable.moveAxis(shape.length - 1, 1) : variable;
    } else {
      const create = { input: createInput, weights: createWeights, outputGradient: createOutputGradient }[name];
      tensor = create(graph, { params, options: this.#options, lifetime, data });
    }
    if (!data) graph.addInput(name, this.#asGiven(name, tensor));
    return tensor;
  }

  #bias(data: Float32Array): Tensor {
    const shape = publicShape(this.#params, "outputGradient");
    const alongChannels = shape.map((size, axis) => (axis === 1 ? size : 1));
    const bias = this.graph.addConstant({ name: "bias", shape: alongChannels, type: this.#params.outputType, data });
    if (!this.#onHost) this.graph.mapLinearly(bias);
    return bias.expand(shape);
  }
}

/** Leaves out what is undefined. */
function given(arrays: object): Record<string, Float32Array> {
  return Object.fromEntries(Object.entries(arrays).filter(([, array]) => array !== undefined));
}

/** Refuses a layer whose three tensors could not be in memory together, as every pass needs them. */
export function checkPassFits(params: FullConvParams): void {
  const bytes = Object.values(tensorShapes(params)).reduce((sum, shape) => sum + 4 * product(shape), 0);
  if (bytes < MAX_BYTES) return;
  const needed = `${(bytes / 2 ** 30).toFixed(1)} GiB`;
  throw new RangeError(`${layerLabel(params)}: its operands and result take ${needed}, but the limit is 4 GiB`);
}

function checkConstants(
  params: FullConvParams,
  { pass }: FullConvOptions,
  constants: Record<string, Float32Array>,
): void {
  const { input, weights } = PASSES[pass];
  const shapes = new Map([input, weights].map(({ tensor }) => [tensor as string, publicShape(params, tensor)]));
  if (pass === "forward") shapes.set("bias", [params.groups * params.outChannels]);
  const ports = new Map([...shapes].map(([name, shape]) => [name, { shape, elements: product(shape) }]));
  checkArrays(ports, "operand", constants);
}

/** Plans a convolution, builds its graph and generates its kernels. */
export async function compileConv(record: LayerRecord, choices: CompileConvOptions = {}): Promise<CompiledConv> {
  const [params, options] = splitLayerRecord(record, choices);
  const { input, weights, outputGradient, bias, guardWords, ...planning } = options;
  const [full, resolved] = [resolveParams(params), resolveOptions(planning)];
  checkPassFits(full);
  checkConstants(full, resolved, given({ input, weights, outputGradient, bias }));
  const door = new FrontDoor(full, resolved, { input, weights, outputGradient });
  const { program, shape } = door.build(bias);
  return wrap(await compile(door.graph, program, { guardWords, threads: resolved.threads }), door.plan, shape);
}

/** Apart from `compileConv`, so that its closures do not keep the graph and its constants alive. */
function wrap(executable: Awaited<ReturnType<typeof compile>>, plan: Plan, shape: readonly number[]): CompiledConv {
  const dispose = (): void => executable.dispose();
  return {
    plan,
    backend: executable.backend.name,
    backendNote: executable.backend.note,
    async run(operands = {}, { into, signal, onProgress } = {}) {
      if (ArrayBuffer.isView(operands)) throw new TypeError("run takes its operands by name, as in run({ input })");
      const options = {
        inputs: given(operands),
        into: into === undefined ? into : { result: into },
        signal,
        onProgress,
      };
      return { data: (await executable.run(options)).result, shape: [...shape] };
    },
    async measure(operands = {}, { runs = 5 } = {}) {
      let best = await executable.measure({ inputs: given(operands) });
      for (let run = 1; run < runs; run++) {
        const profile = await executable.measure({ inputs: given(operands) });
        if (profile.cycles < best.cycles) best = profile;
      }
      return best;
    },
    dispose,
    [Symbol.dispose]: dispose,
  };
}
