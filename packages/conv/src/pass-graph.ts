import { copy, denseStrides, Graph, type Program, sequence, type Tensor } from "@tileconv/graph";
import {
  type FullConvOptions,
  type FullConvParams,
  layerLabel,
  type OperandName,
  type Plan,
  planHostConv,
} from "@tileconv/planner";
import type { ChipSupport } from "./chip-support/whole.js";
import { addHostPass } from "./host-pass.js";
import { publicShape } from "./layer-tensors.js";
import { PASSES, passContext } from "./pass.js";
import { ProgramTree } from "./program-tree.js";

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
  /** Undefined on the host. */
  readonly #chip: ChipSupport | undefined;

  constructor(params: FullConvParams, options: FullConvOptions, constants: ConvOperands, chipSupport?: ChipSupport) {
    this.graph = new Graph(options);
    const chip = this.#onHost ? undefined : chipSupport;
    if (!this.#onHost && !chip) {
      throw new TypeError(
        `${layerLabel(params)}: in a browser compileConv has only the host, to stay small: use compileChipConv for ${this.graph.target.name}`,
      );
    }
    this.#chip = chip;
    const constantWeights = constants[PASSES[options.pass].weights.tensor] !== undefined;
    this.plan = chip ? chip.planConv(params, options) : planHostConv(params, options, { constantWeights });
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
    const tree = new ProgramTree(graph, context.name);
    const output = (this.#chip?.addPass ?? addHostPass)(context, tree, { ...tensors, bias });
    const program = tree.toProgram();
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
    if (!this.#chip || (last && data)) {
      const stored = last ? [shape[0], ...shape.slice(2), shape[1]] : shape;
      const format = { type: params.inputType, quarter: params.quarter[name] };
      const variable = graph.addVariable({ name, shape: stored, lifetime, data, ...format });
      if (!this.#onHost) graph.mapLinearly(variable);
      tensor = last ? variable.moveAxis(shape.length - 1, 1) : variable;
    } else {
      tensor = this.#chip.createOperand[name](graph, { params, options: this.#options, lifetime, data });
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
