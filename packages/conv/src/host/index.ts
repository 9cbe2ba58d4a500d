import type { Expression } from "@tileconv/codelets";
import { copy, type Graph, type Program, sequence, type Tensor } from "@tileconv/graph";
import {
  type ConvOptions,
  type ConvParams,
  type FullConvParams,
  hostDimensions,
  hostPassParams,
  type Pass,
  type Plan,
  planHostConv,
  resolveParams,
  tensorShapes,
} from "@tileconv/planner";
import type { Layer, Source } from "./blocks.js";
import {
  addChannelsLast,
  type Builder,
  byGroup,
  copyToChannelsLast,
  isChannelsLast,
  oriented,
  spareChannels,
  withBorder,
  withTwoDimensions,
} from "./operands.js";
import { sourceOf } from "./separable.js";
import { addSums } from "./sums.js";

/**
 * What every pass takes on the host. Tensors are in PyTorch's order; channels-last storage is used where it lies.
 * @internal
 */
export interface HostPassArgs {
  /** The forward parameters. */
  readonly params: ConvParams;
  readonly options?: ConvOptions;
  readonly plan?: Plan;
  readonly name?: string;
}

/**
 * Where the sums of a pass go, and what happens to them on the way.
 * @internal
 */
export interface HostStoreArgs {
  /** A view to write into, instead of a new variable. */
  readonly output?: Tensor;
  /** Operand 0 of the expression is the sum. The others are `operands`, each broadcast to the output's shape. */
  readonly epilogue?: { readonly expression: Expression; readonly operands: readonly Tensor[] };
}

/** @internal */
export interface HostResult {
  readonly output: Tensor;
  readonly program: Program;
}

/** @internal */
export type Operands = { input: Tensor; weights: Tensor; borderedInput?: Tensor };

function expectShape(name: string, role: string, tensor: Tensor, shape: readonly number[]): void {
  if (`${tensor.shape}` !== `${shape}`)
    throw new RangeError(`${name}: the ${role} is ${tensor}, but needs shape [${shape}]`);
}

const keepsItsEnds = ({ input }: FullConvParams): boolean =>
  input.flip.every((flipped, d) => !flipped && input.truncationLower[d] + input.truncationUpper[d] === 0);

/** Plans a pass and puts its operands in place. The layer is missing if there is nothing to compute. */
function arrange(
  graph: Graph,
  pass: Pass,
  args: HostPassArgs & HostStoreArgs,
  operands: Operands,
): { output: Tensor; builder: Builder; layer?: Layer } {
  const forward = resolveParams(args.params);
  const { name = forward.name ?? "convolution", epilogue } = args;
  const options = {
    ...args.options,
    target: graph.target,
    threads: graph.tiles,
    tiles: undefined,
    backend: graph.backend,
  };
  const constantWeights = operands.weights.isConstant;
  const plan = planHostConv(forward, { ...options, pass, plan: args.plan ?? options.plan }, { constantWeights });
  const params = hostPassParams(forward, pass);
  const shapes = tensorShapes(params);
  expectShape(name, "input", operands.input, shapes.input);
  expectShape(name, "weight tensor", operands.weights, shapes.weights);
  if (args.output) expectShape(name, "output", args.output, shapes.output);
  const given = args.output && isChannelsLast(args.output) ? args.output : undefined;
  const output =
    given ?? addChannelsLast(graph, `${name}/output`, args.output ?? { shape: shapes.output, type: params.outputType });
  const builder: Builder = { graph, name, before: [] };
  if (output.elements === 0) return { output, builder };

  const dimensions = hostDimensions(params, plan.patch);
  const depthwise = plan.method === "depthwise";
  const groups = depthwise ? 1 : params.groups;
  let input = withBorder(oriented(operands.input, params.input), dimensions);
  if (operands.borderedInput && keepsItsEnds(params)) {
    const bordered = withTwoDimensions(operands.borderedInput);
    expectShape(name, "bordered input", bordered, input.shape);
    input = bordered;
  }
  if (depthwise) input = input.unsqueeze(2).broadcast(2, params.outChannels).flatten(1, 3);
  if (!isChannelsLast(input)) input = copyToChannelsLast(builder, input, "input", spareChannels(plan, input.shape[1]));

  const stored: Record<string, Tensor> = { output: byGroup(withTwoDimensions(output), groups) };
  for (const [i, operand] of (epilogue?.operands ?? []).entries()) {
    const whole = operand.expand(shapes.output);
    const ready = isChannelsLast(whole, { repeats: true }) ? whole : copyToChannelsLast(builder, whole, "operand");
    stored[`operand${i + 1}`] = byGroup(withTwoDimensions(ready), groups);
  }
  const kernel = oriented(operands.weights, params.kernel);
  const layer: Layer = {
    plan,
    dimensions,
    input: byGroup(input, groups),
    weights: kernel
      .moveAxis(1, kernel.rank - 1)
      .unflatten(0, [groups, kernel.shape[0] / groups])
      .moveAxis(1, kernel.rank),
    stored,
    store: {
      expression: epilogue?.expression ?? { op: "operand", index: 0 },
      operands: epilogue?.operands.length ?? 0,
    },
  };
  return { output, builder, layer };
}

function addPass(
  graph: Graph,
  pass: Pass,
  args: HostPassArgs & HostStoreArgs,
  operands: Operands,
  source?: Source,
): HostResult {
  const { output, builder, layer } = arrange(graph, pass, args, operands);
  if (!layer) return { output, program: sequence([]) };
  const sums = addSums(builder, { ...layer, source });
  const to = args.output ?? output;
  const after = to === output ? [] : [copy({ name: `${builder.name}/arrange output`, from: output, to })];
  return { output: to, program: sequence([...(source?.builder.before ?? []), ...builder.before, sums, ...after]) };
}

/** @internal */
export type HostForwardArgs = HostPassArgs & HostStoreArgs & Operands;

/**
 * A forward convolution on a host graph. `borderedInput` is the input seen with the zeros around it that
 * `hostInputBorder` asks for, which saves making a padded copy. Constant weights are packed when the graph is compiled.
 * If `runAsOnePass` allows it, the layer `before` may be given too: the tensor between the two is then never written.
 * @internal
 */
export function hostConvolution(graph: Graph, args: HostForwardArgs, before?: HostForwardArgs): HostResult {
  const first = before && arrange(graph, "forward", before, before);
  return addPass(graph, "forward", args, args, first?.layer && sourceOf(first.builder, first.layer));
}

/** `[groups·a, b, field…]` as `[groups·b, a, field…]`. */
function exchangeWithinGroups(tensor: Tensor, groups: number, a: number): Tensor {
  return tensor.unflatten(0, [groups, a]).moveAxis(2, 1).flatten(0, 2);
}

/**
 * The gradient with respect to the input on a host graph, which is also a transposed convolution.
 * @internal
 */
export function hostInputGradient(
  graph: Graph,
  args: HostPassArgs & HostStoreArgs & { outputGradient: Tensor; weights: Tensor },
): HostResult {
  const params = resolveParams(args.params);
  expectShape(args.name ?? "convolution", "weight tensor", args.weights, tensorShapes(params).weights);
  const exchanged = exchangeWithinGroups(args.weights, params.groups, params.outChannels);
  const weights = params.kernelShape.reduce((view, _, d) => view.reverse(2 + d), exchanged);
  return addPass(graph, "inputGradient", args, { input: args.outputGradient, weights });
}

/** The gradient with respect to the weights on a host graph, shaped like them. */
export function hostWeightGradient(
  graph: Graph,
  args: HostPassArgs & { outputGradient: Tensor; input: Tensor },
): HostResult {
  const params = resolveParams(args.params);
  expectShape(args.name ?? "convolution", "input", args.input, tensorShapes(params).input);
  const input = exchangeWithinGroups(args.input.moveAxis(1, 0), params.groups, params.inChannels).moveAxis(1, 0);
  const { output, program } = addPass(graph, "weightGradient", args, {
    input,
    weights: args.outputGradient.moveAxis(1, 0),
  });
  return { output: output.moveAxis(1, 0), program };
}

/**
 * The zeros that a forward convolution reads around its input, and the unused channels it would like after each position.
 * @internal
 */
export function hostInputBorder(
  params: ConvParams,
  options: ConvOptions = {},
): { lower: number[]; upper: number[]; spareChannels: number } {
  const full = resolveParams(params);
  const plan = planHostConv(full, options);
  const dimensions = hostDimensions(full, plan.patch);
  const own = dimensions.slice(dimensions.length - full.inputShape.length);
  return {
    lower: own.map(({ border }) => border.lower),
    upper: own.map(({ border }) => border.upper),
    spareChannels: spareChannels(plan, full.groups * full.inChannels),
  };
}
