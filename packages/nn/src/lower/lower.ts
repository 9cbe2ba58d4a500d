import { constantExpression } from "@tileconv/codelets";
import { addOperand, type ConvLowering, type PassTensors, type PlannedPass, ProgramTree } from "@tileconv/conv";
import { finish, type Steps } from "@tileconv/engine";
import {
  type ComputeSet,
  channelsLast,
  Graph,
  isChannelsLast,
  isRowMajor,
  type Order,
  type Outlined,
  orderOf,
  type Program,
  scatter,
  sequence,
  type Tensor,
  type Variable,
} from "@tileconv/graph";
import type { OperandName } from "@tileconv/planner";
import { type Elements, isInteger, product } from "@tileconv/target";
import type { Definition, Node, NodeOf, Schedule } from "../network/node.js";
import { optimise } from "../passes/optimise.js";
import { Uses } from "../passes/rewrite.js";
import { joinSeparable, planLayers } from "../passes/schedule.js";
import { type Settings, storedType } from "../settings.js";
import { integerOnly, type TensorData } from "../types.js";
import { blocksAsBatch, poolsFieldOnly } from "./blocks.js";
import { Emitter } from "./emitter.js";
import { addAccumulate, addPut, addTake, isLargeTable } from "./indexing.js";
import { interior, rowMajor, sameView, weightOrder } from "./layout.js";
import { addMargins } from "./margins.js";
import { addReduce } from "./reduce.js";
import { addResample } from "./resample.js";
import { addRows, runsAlong, withInnermost } from "./rows.js";
import { addScan, type LowerBody } from "./scan.js";
import { Storage } from "./storage.js";
import { applyView } from "./views.js";
import { addPool } from "./windows.js";

/** A network as a graph, and the plans that its convolutions got. */
export interface Lowered {
  readonly graph: Graph;
  readonly program: Program;
  readonly plans: ReadonlyMap<Node, PlannedPass>;
  /** What takes memory throughout, though no step uses it. */
  readonly resident?: readonly Variable[];
}

/** For a scan's body or a step of training: the inputs that have tensors already, and where outputs are wanted. */
export interface Ports {
  readonly inputs: ReadonlyMap<Node, Tensor>;
  readonly outputs: ReadonlyMap<Node, Tensor>;
  /** Hears of each node as soon as it has been computed, and may add steps. */
  lowered?(node: Node, value: Tensor): void;
}

/** The layout that a result takes from its largest operand; of several, from a channels-last one. */
function inheritedOrder(operands: readonly Tensor[], rank: number): Order {
  const weight = (x: Tensor) => (x.isConstant ? 0 : 2 * x.elements + (rank > 2 && isChannelsLast(x) ? 1 : 0));
  const [largest] = operands.toSorted((a, b) => weight(b) - weight(a));
  return largest ? orderOf(largest) : rowMajor(rank);
}

/** What the steps of a pass follow from, beside the options that all the layers share. */
const keyOf = ({ pass, params, plan }: PlannedPass): unknown => [pass, { ...params, name: undefined }, plan];

const narrowed = /* @__PURE__ */ new WeakMap<TensorData, Float32Array>();

/** A constant's elements as a variable takes them. A model's shapes share the weights that come from one array. */
function elementsOf({ type, data }: NodeOf<"constant">): Elements {
  if (type !== "float64") return data as Elements;
  if (!narrowed.has(data)) narrowed.set(data, Float32Array.from(data as Float64Array));
  return narrowed.get(data) as Float32Array;
}

/** Walks a network in order and gives each node a tensor, which is always one box. */
class Lowering {
  readonly #values = new Map<Node, Tensor>();
  readonly #uses: Uses;
  readonly #storage: Storage;
  readonly #convs: ConvLowering;
  readonly #placed = new Map<string, Tensor>();
  readonly #inBlocks = new Set<Node>();
  readonly #results = new Map<Node, readonly Tensor[]>();

  constructor(
    definition: Definition,
    private readonly emitter: Emitter,
    private readonly settings: Settings,
    ports?: Ports,
  ) {
    for (const [node, tensor] of ports?.inputs ?? []) this.#values.set(node, tensor);
    this.#uses = Uses.of(definition);
    this.#storage = new Storage(definition, this.#uses, emitter, ports?.outputs);
    this.#convs = settings.convLowering;
  }

  /** A node's tensor. A constant gets its variable when it is first asked for. */
  value(node: Node): Tensor {
    if (node.op === "constant" && !this.#values.has(node))
      this.#values.set(node, this.emitter.given(node.name, node.shape, elementsOf(node), integerOnly(node.type)));
    return this.#values.get(node) as Tensor;
  }

  lower(node: Node): void {
    if (node.op === "scan") {
      const inputs = node.inputs.map((input) => this.value(input));
      this.#results.set(node, addScan(this.emitter, node, inputs, this.#lowerBody));
    } else if (node.op !== "constant" && !this.#values.has(node)) this.#values.set(node, this.#compute(node));
  }

  readonly #lowerBody: LowerBody = (given, emitter, inputs, outputs) => {
    const settings = { ...this.settings, plans: new Map(), onProgress: undefined };
    const optimised = finish(optimise(given, settings));
    const body = joinSeparable(
      optimised,
      finish(planLayers(optimised, emitter.graph, settings)),
      settings.convLowering,
    );
    const wanted = [...body.outputs.values()].flatMap((node, i) =>
      outputs[i]?.elements ? [[node, outputs[i]] as const] : [],
    );
    const lowering = new Lowering(body, emitter, settings, {
      inputs: new Map([...body.inputs.values()].map((node, i) => [node, inputs[i]])),
      // A constant is computed once, and copied on each trip.
      outputs: new Map(wanted.filter(([node]) => node.varies)),
    });
    for (const node of body.nodes) lowering.lower(node);
    for (const [node, to] of wanted)
      if (!sameView(lowering.value(node), to)) emitter.copy(node.name, lowering.value(node), to);
  };

  #compute(node: Exclude<Node, { op: "constant" | "scan" }>): Tensor {
    switch (node.op) {
      case "input":
        return this.emitter.given(node.name, node.shape, undefined, integerOnly(node.type));
      case "result":
        return this.#results.get(node.inputs[0])?.[node.index] as Tensor;
      case "take":
      case "put":
      case "accumulate":
        return this.#indexed(node);
      case "conv":
        return this.#conv(node);
      case "map":
        return this.#map(node);
      case "rows":
        return this.#rows(node);
      case "pool":
        return this.#poolBlocks(node) ?? this.#slide(node);
      case "reduce":
      case "resample":
        return this.#slide(node);
      case "concat":
      case "pad":
        return this.#assemble(node);
      default:
        return applyView(this.emitter, node, this.value(node.inputs[0]));
    }
  }

  /** Where a node's producer writes: its destination if the producer can work with that, else a new variable. */
  #target(node: Node, order: Order, suits: (destination: Tensor) => boolean): Tensor {
    const destination = this.#storage.destination(node, order);
    return destination && suits(destination) ? destination : this.#storage.allocate(node, order);
  }

  #map(node: NodeOf<"map">): Tensor {
    const [expression, operands] = [node.expression, node.inputs.map((input) => this.value(input))];
    const to = this.#target(node, inheritedOrder(operands, node.shape.length), () => true);
    const isBroadcast = this.#uses
      .consumers(node)
      .some(({ op, shape }) => (op === "map" || op === "conv") && product(shape) > 16 * to.elements);
    this.emitter.map(node.name, "map", { expression, operands, to, isBroadcast });
    return to;
  }

  #rows(node: NodeOf<"rows">): Tensor {
    const inputs = node.inputs.map((input) => this.value(input));
    const order = withInnermost(inheritedOrder(inputs, node.shape.length), node.axis);
    const to = this.#target(node, order, (at) => runsAlong(at, node.axis));
    addRows(this.emitter, node, inputs, to);
    return to;
  }

  #poolBlocks(node: NodeOf<"pool">): Tensor | undefined {
    const x = this.value(node.inputs[0]);
    const to = this.#inBlocks.has(node.inputs[0]) && poolsFieldOnly(node) ? this.#blocks(node) : undefined;
    if (to) addPool(this.emitter, node, blocksAsBatch(x), blocksAsBatch(to));
    return to;
  }

  #blocks(node: Node): Tensor | undefined {
    const to = this.#storage.allocateBlocks(node);
    if (to) this.#inBlocks.add(node);
    return to;
  }

  #slide(node: NodeOf<"pool" | "reduce" | "resample">): Tensor {
    const given = this.value(node.inputs[0]);
    const x = given.strided() ? given : this.emitter.relaid(node.name, given, orderOf(given));
    const order = orderOf(x);
    const innermost = (axes: Order) => axes.findLast((axis) => node.shape[axis] > 1);
    const to = this.#target(
      node,
      order,
      (at) => at.strided() !== undefined && innermost(orderOf(at)) === innermost(order),
    );
    if (node.op === "pool") addPool(this.emitter, node, x, to);
    else if (node.op === "reduce")
      this.emitter.outlined(node.name, [node.kind, node.axes], [x, to], () => addReduce(this.emitter, node, x, to));
    else addResample(this.emitter, node, x, to);
    return to;
  }

  #indexed(node: NodeOf<"take" | "put" | "accumulate">): Tensor {
    const { emitter } = this;
    const inputs = node.inputs.map((input) => {
      const given = this.value(input);
      return given.strided() ? given : emitter.relaid(node.name, given, orderOf(given));
    });
    const byLines = node.op !== "accumulate" && isLargeTable(emitter, node, inputs[0]);
    const order = byLines ? withInnermost(orderOf(inputs[0]), node.axis) : orderOf(inputs[0]);
    const to = this.#target(node, order, (at) => at.strided() !== undefined && (!byLines || runsAlong(at, node.axis)));
    if (node.op === "take")
      emitter.outlined(node.name, ["take", node.axis], [...inputs, to], () => addTake(emitter, node, inputs, to));
    else if (node.op === "put") addPut(emitter, node, inputs, to);
    else addAccumulate(emitter, node, inputs, to);
    // The layers that follow would keep this order, and each sum with a product's result would have to turn it.
    return byLines && node.op === "take" ? emitter.relaid(node.name, to, orderOf(inputs[0])) : to;
  }

  /** Copies in those parts of a concatenation or a padded tensor that were not written in place. */
  #assemble(node: NodeOf<"concat" | "pad">): Tensor {
    const { emitter } = this;
    const parts = node.inputs.map((input) => this.value(input));
    const whole = this.#storage.place(node, inheritedOrder(parts, node.shape.length));
    const addParts = (computeSet: ComputeSet): void => {
      let lower = node.op === "pad" ? node.lower : node.shape.map(() => 0);
      for (const part of parts) {
        const place = interior(whole, lower, part.shape);
        if (!sameView(part, place)) emitter.addMap(computeSet, { operands: [part], to: place });
        if (node.op === "concat") lower = lower.with(node.axis, lower[node.axis] + part.shape[node.axis]);
        else addMargins(emitter, computeSet, { outer: whole, lower, shape: part.shape }, node.value as number);
      }
    };
    const key = node.op === "pad" ? [node.lower, constantExpression(node.value as number)] : node.axis;
    emitter.outlined(node.name, [node.op, key], [...parts, whole], () =>
      emitter.step(`${node.name}/${node.op}`, whole, addParts, { copies: true }),
    );
    return whole;
  }

  /** What a convolution reads beside its input. */
  #weightsAndEpilogue(node: NodeOf<"conv">, [w, ...operands]: readonly Node[]): PassTensors {
    const { layer } = node.schedule as Schedule;
    const weights =
      w.op === "constant" && !this.#convs.sharesMemory && layer.pass !== "weightGradient"
        ? this.#placedWeights(layer, this.settings.isOnlyCosted ? undefined : (elementsOf(w) as Float32Array))
        : this.#inLayersType(node, w, layer.pass === "weightGradient" ? "outputGradient" : "weights").pad(
            1,
            0,
            layer.integers ? layer.params.inChannels - w.shape[1] : 0,
          );
    const epilogue = node.epilogue && { expression: node.epilogue, operands: operands.map((x) => this.value(x)) };
    return { weights, epilogue };
  }

  /** Constant weights on the tiles that read them. */
  #placedWeights(layer: PlannedPass, data?: Float32Array): Tensor {
    const key = JSON.stringify(keyOf(layer));
    const first = this.#placed.get(key);
    const weights = first
      ? this.emitter.outliner.tensorLike(first, `${layer.name}/weights`)
      : addOperand(this.#convs, layer, "weights", { lifetime: "constant", data });
    if (first && data) scatter(data, weights);
    this.#placed.set(key, weights);
    return weights;
  }

  /** On a chip, a sum is kept in float even where the layers are half. */
  #inLayersType({ name, schedule }: NodeOf<"conv">, operand: Node, role: OperandName): Tensor {
    const [value, { inputType, quarter }] = [this.value(operand), (schedule as Schedule).layer.params];
    return value.type === inputType || isInteger(value.type)
      ? value
      : this.emitter.relaid(name, value, orderOf(value), inputType, quarter[role]);
  }

  #conv(node: NodeOf<"conv">): Tensor {
    const { layer, border, source } = node.schedule as Schedule;
    const [x, ...others] = node.inputs;
    const [reader, order] = [source ?? node, channelsLast(node.shape.length)];
    const padded = border && [...border.lower, ...border.upper].some((amount) => amount > 0);
    if (padded || (border && !isChannelsLast(this.value(x))))
      this.#move(x, this.#storage.destination(x, order) as Tensor, reader.name);
    const borderedInput = padded ? this.#storage.borderedInput(reader, border) : undefined;
    const input = this.#inLayersType(node, x, layer.pass === "inputGradient" ? "outputGradient" : "input");
    const first = source && {
      layer: (source.schedule as Schedule).layer,
      tensors: { input, borderedInput, ...this.#weightsAndEpilogue(source, others.splice(1 - source.inputs.length)) },
    };
    const { weights, epilogue } = this.#weightsAndEpilogue(node, others);
    const tensors =
      layer.pass === "weightGradient"
        ? {
            input,
            outputGradient: weights,
            output: this.#target(node, weightOrder(order.length), (to) => to.strided() !== undefined),
          }
        : {
            ...(first ? { source: first } : { input, outputGradient: input, borderedInput }),
            weights,
            epilogue,
            output: this.#blocks(node) ?? this.#target(node, order, (to) => !border || isChannelsLast(to)),
          };
    const built = (given: PassTensors): Required<Outlined> => {
      const tree = new ProgramTree(layer.graph, node.name);
      const result = this.#convs.build(layer, tree, given);
      return { program: tree.toProgram(), result };
    };
    const [{ emitter }, { output }] = [this, tensors];
    if (this.#convs.sharesMemory || output.isConstant) emitter.add(built(tensors).program, output);
    else {
      // Layers that differ only in their epilogues still share the rest.
      const sought = { name: node.name, key: JSON.stringify(keyOf(layer)), tensors: [input, weights as Tensor] };
      const { program, result } = emitter.outliner.add(sought, () =>
        built({ ...tensors, epilogue: undefined, output: undefined }),
      );
      emitter.add(program, output);
      emitter.map(node.name, "epilogue", {
        expression: epilogue?.expression,
        operands: [result as Tensor, ...(epilogue?.operands ?? [])],
        to: output,
      });
    }
    return output;
  }

  #move(node: Node, to: Tensor, name: string): void {
    if (sameView(this.value(node), to)) return;
    this.emitter.copy(name, this.value(node), to);
    this.#values.set(node, to);
  }

  /** A node's value in row-major order, which the engine reads fastest. */
  output(node: Node): Tensor {
    const value = this.value(node);
    return product(node.shape) === 0 || isRowMajor(value)
      ? value
      : this.emitter.relaid(node.name, value, rowMajor(value.rank));
  }
}

/** Builds the graph of an optimised network. The inputs and outputs that `bind` takes do not become the graph's. */
export function* lower(
  optimised: Definition,
  settings: Settings,
  bind?: (definition: Definition, emitter: Emitter) => Ports,
): Steps<Lowered> {
  const { target, tiles, threads, backend } = settings.conv;
  const graph = new Graph({ target, tiles, threads, backend, constantCache: settings.constantCache });
  const emitter = new Emitter(graph, storedType(settings));
  const plans = yield* planLayers(optimised, graph, settings);
  const definition = joinSeparable(optimised, plans, settings.convLowering);
  const ports = bind?.(definition, emitter);
  const lowering = new Lowering(definition, emitter, settings, ports);
  const inputNames = new Map([...definition.inputs].map(([name, node]) => [node, name]));
  for (const node of definition.nodes) {
    yield;
    lowering.lower(node);
    const name = inputNames.get(node);
    if (name !== undefined && !ports?.inputs.has(node)) graph.addInput(name, lowering.value(node));
    if (node.varies && node.op !== "scan") ports?.lowered?.(node, lowering.value(node));
  }
  for (const [name, node] of definition.outputs)
    if (!ports?.outputs.has(node)) graph.addOutput(name, lowering.output(node));
  return { graph, program: sequence(emitter.steps), plans };
}
