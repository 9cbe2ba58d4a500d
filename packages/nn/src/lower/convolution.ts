import {
  calculateInputDeltas,
  convolution,
  createWeights,
  hostConvolution,
  hostInputBorder,
  hostInputGradient,
} from "@tileconv/conv";
import type { Program, Tensor } from "@tileconv/graph";
import {
  type ConvOptions,
  type FullConvParams,
  type Plan,
  planConv,
  planHostConv,
  resolveParams,
} from "@tileconv/planner";
import type { NodeOf } from "../network/node.js";
import type { Settings } from "../settings.js";
import { filled } from "../shape.js";
import type { Emitter } from "./emitter.js";
import { channelsLast, isChannelsLast, withoutRepeats } from "./layout.js";
import type { Border } from "./storage.js";

/** What the functions of `@tileconv/conv` take for one layer. */
export interface PlannedConv {
  readonly name: string;
  readonly params: FullConvParams;
  readonly options: ConvOptions;
  readonly plan: Plan;
}

export function planLayer(node: NodeOf<"conv">, settings: Settings, constantWeights: boolean): PlannedConv {
  const { name } = node;
  const params = resolveParams({ ...node.params, name, inputType: settings.type });
  const pass = node.kind === "convTranspose" ? "inputGradient" : "forward";
  const options: ConvOptions = { phase: "inference-forward", ...settings.conv, pass };
  const pinned = { ...options, plan: settings.plans.get(name) };
  const plan =
    settings.target.kind === "host" ? planHostConv(params, pinned, { constantWeights }) : planConv(params, pinned);
  return { name, params, options, plan };
}

/** The border that the host's kernels want around a layer's input. */
export function inputBorder(node: NodeOf<"conv">, { params, options, plan }: PlannedConv): Border {
  const none = filled(node.shape.length - 2, 0);
  const { lower, upper, spareChannels } =
    node.kind === "convTranspose"
      ? { lower: none, upper: none, spareChannels: 0 }
      : hostInputBorder(params, { ...options, plan });
  return { lower: [0, 0, ...lower], upper: [0, 0, ...upper], spareChannels };
}

/** An epilogue's operand as the store can read it: along the channels it is contiguous, or does not move. */
function epilogueOperand(emitter: Emitter, name: string, operand: Tensor): Tensor {
  const compact = withoutRepeats(operand);
  return isChannelsLast(compact) ? compact : emitter.relaid(name, compact, channelsLast(compact.rank));
}

/** Runs a layer on the host, straight into `output`, which is channels-last. */
export function addHostConv(
  emitter: Emitter,
  node: NodeOf<"conv">,
  layer: PlannedConv,
  tensors: { input: Tensor; borderedInput?: Tensor; weights: Tensor; operands: readonly Tensor[]; output: Tensor },
): void {
  const { input, borderedInput, weights, output } = tensors;
  const operands = tensors.operands.map((operand) => epilogueOperand(emitter, node.name, operand).expand(node.shape));
  const common = { ...layer, weights, output, epilogue: node.epilogue && { expression: node.epilogue, operands } };
  const { program } =
    node.kind === "convTranspose"
      ? hostInputGradient(emitter.graph, { ...common, outputGradient: input })
      : hostConvolution(emitter.graph, { ...common, input, borderedInput });
  emitter.add(program, output);
}

/** Constant weights, on the tiles where the plan uses them. */
export function chipWeights(emitter: Emitter, layer: PlannedConv, data: Float32Array): Tensor {
  return createWeights(emitter.graph, { ...layer, lifetime: "constant", data });
}

/** A layer's sums on a chip, laid out as its plan leaves them. */
export function chipConv(
  emitter: Emitter,
  node: NodeOf<"conv">,
  layer: PlannedConv,
  { input, weights }: { input: Tensor; weights: Tensor },
): { output: Tensor; program: Program } {
  return node.kind === "convTranspose"
    ? calculateInputDeltas(emitter.graph, { ...layer, outputGradient: input, weights })
    : convolution(emitter.graph, { ...layer, input, weights });
}
