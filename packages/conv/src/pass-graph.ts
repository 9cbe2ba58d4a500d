import { copy, denseStrides, Graph, type Program, sequence, type Tensor } from "@tileconv/graph";
import {
  type FullConvOptions,
  type FullConvParams,
  type OperandName,
  type Plan,
  planConv,
  planHostConv,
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

/** Builds the graph of one pass, with its operands and result in the caller's order. */
export class PassGraph {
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
