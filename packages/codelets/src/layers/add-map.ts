import {
  addInOrder,
  type ComputeSet,
  channelsLast,
  copy,
  execute,
  type Graph,
  orderOf,
  type Part,
  type Program,
  shareWork,
  type Tensor,
  withoutRepeats,
} from "@tileconv/graph";
import { mergeAxes } from "@tileconv/jit";
import type { Expression } from "../expression/expression.js";
import { expressionCost } from "../expression/operators.js";
import { mapCodeletFor } from "./map.js";

/** `to = expression(operands)`. The operands have the rank of `to`, and broadcast. The default is a copy of the first. */
export interface MapArgs {
  readonly expression?: Expression;
  readonly operands: readonly Tensor[];
  /** One box. */
  readonly to: Tensor;
  /** Every tile will fetch it whole, so on a chip it is kept in few pieces. */
  readonly isBroadcast?: boolean;
}

const GOLDEN_RATIO = 1.618;

/** So that each tile gets 128 elements or more. */
const OPERATIONS_IF_BROADCAST = 0.5;

/**
 * Cuts a result into a part for each tile that its `operations` are worth, and maps each part to its tile. On a chip, a
 * result's size says where it starts, so that small ones do not all pile up on the first tiles.
 */
export function shareResult(graph: Graph, to: Tensor, operations: number): (Part & { out: Tensor; tile: number })[] {
  const [parts, onChip] = [
    shareWork(graph.target, { shape: to.shape, order: orderOf(to), operations }),
    graph.target.kind === "chip",
  ];
  const isSmall = onChip && parts.length <= graph.tiles / 2;
  const first = isSmall
    ? Math.floor((graph.tiles - parts.length) * ((Math.log2(to.elements || 1) * GOLDEN_RATIO) % 1))
    : 0;
  return parts.map(({ begin, end }, i) => {
    const [out, tile] = [to.crop(begin, end), first + i];
    if (onChip) graph.setTileMapping(out, tile);
    return { begin, end, out, tile };
  });
}

/**
 * One-box tensors of one shape, with each axis cut into as many as make all of them strided. A shuffled channel axis
 * becomes its two factors, for example. There is no such shape if two tensors cut an axis in ways that do not nest.
 */
function refined(tensors: readonly Tensor[]): Tensor[] | undefined {
  if (tensors.some(({ boxes }) => boxes.length > 1)) return undefined;
  const fine = tensors[0].shape.flatMap((size, axis) => {
    const steps = tensors.flatMap(({ boxes }) => boxes[0].spans[axis].modes.map(({ step }) => step));
    const cuts = [...new Set([size, 1, ...steps])].sort((a, b) => b - a);
    return cuts.slice(1).map((step, i) => cuts[i] / step);
  });
  return fine.every(Number.isInteger) ? tensors.map((tensor) => tensor.reshape(fine)) : undefined;
}

/** Strided tensors of one shape, in the order of the first, with the axes joined that count like one in all of them. */
export function coalesced(tensors: readonly Tensor[]): Tensor[] {
  const order = orderOf(tensors[0]);
  const strides = tensors.map((tensor) => tensor.strided()?.strides ?? []);
  const axes = order.map((axis) => ({
    count: tensors[0].shape[axis],
    strides: Object.fromEntries(strides.map((own, field) => [field, own[axis]])),
  }));
  const shape = mergeAxes(axes).map(({ count }) => count);
  return tensors.map((tensor) => tensor.transpose(order).reshape(shape));
}

/** Gives a part of an operand, without repeats. Parts that differ only along broadcast axes share one view. */
function cropperOf(operand: Tensor): (part: Part) => Tensor {
  const compact = withoutRepeats(operand);
  if (compact === operand) return ({ begin, end }) => operand.crop(begin, end);
  const known = new Map<string, Tensor>();
  return (part) => {
    const begin = part.begin.map((at, axis) => (compact.shape[axis] === 1 ? 0 : at));
    const end = part.end.map((at, axis) => (compact.shape[axis] === 1 ? 1 : at));
    const key = `${begin} ${end}`;
    if (!known.has(key)) known.set(key, compact.crop(begin, end));
    return known.get(key) as Tensor;
  };
}

/** A copy of `from` with one stride for each axis. Only the sums of a convolution on a chip come as several boxes. */
function gathered(graph: Graph, name: string, from: Tensor, before: Program[]): Tensor {
  const { shape, type, boxes, isConstant } = from;
  const order = boxes.length === 1 ? orderOf(from) : channelsLast(from.rank);
  const to = addInOrder(graph, order, { name, shape, type, lifetime: isConstant ? "constant" : "temporary" });
  const computeSet = graph.addComputeSet(`${name}/copy`, { copies: true });
  if (boxes.length === 1) addMap(graph, computeSet, { operands: [from], to });
  else shareResult(graph, to, to.elements);
  const program = boxes.length === 1 ? execute(computeSet) : copy({ from, to, name: `${name}/gather` });
  if (isConstant) graph.addSetup(program);
  else before.push(program);
  return to;
}

/**
 * Adds the vertices of an elementwise computation, shared among the tiles, and on a chip maps `to` to them. Returns
 * the copies that must run before the compute set, for operands that no strides can describe.
 */
export function addMap(graph: Graph, computeSet: ComputeSet, args: MapArgs): Program[] {
  const { expression = { op: "operand", index: 0 }, operands, to } = args;
  const before: Program[] = [];
  const attempt = (inputs: readonly Tensor[]) => refined([to, ...inputs.map((input) => input.expand(to.shape))]);
  const strided = (x: Tensor) => (x.strided() ? x : gathered(graph, computeSet.name, x, before));
  const views = attempt(operands) ?? (attempt(operands.map(strided)) as Tensor[]);
  const onChip = graph.target.kind === "chip";
  // A chip has more tiles than a field has rows, and only a long axis can be shared evenly among them.
  const [fine, ...inputs] = onChip && to.elements > 1 ? coalesced(views) : views;
  const params = { expression, operands: inputs.length, ...(onChip && { orders: [fine, ...inputs].map(orderOf) }) };
  const operations =
    to.elements *
    (onChip && args.isBroadcast ? OPERATIONS_IF_BROADCAST : 1 + inputs.length + expressionCost(expression) / 2);
  const croppers = inputs.map((input, i) => [`in${i}`, cropperOf(input)] as const);
  for (const part of shareResult(graph, fine, operations)) {
    const fields: Record<string, Tensor> = { out: part.out };
    for (const [name, crop] of croppers) fields[name] = crop(part);
    const vertex = { params, fields };
    graph.addVertex(computeSet, { tile: part.tile, params, fields, codelet: mapCodeletFor(vertex, graph.target) });
  }
  return before;
}
