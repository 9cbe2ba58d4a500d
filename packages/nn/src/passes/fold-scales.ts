import { constantValue, type Expression } from "@tileconv/codelets";
import { apply, perChannel } from "../network/elementwise.js";
import type { Definition, Node, NodeOf } from "../network/node.js";
import { elementCount, filled, range, sameShape } from "../shape.js";
import { rewrite, Uses } from "./rewrite.js";

/** `x · scale + shift` for each channel. */
interface Affine {
  readonly scale: readonly number[];
  readonly shift: readonly number[];
}

/** An argument's value for each channel, if it is a constant that varies on no other axis. */
function channelValues(map: NodeOf<"map">, arg: Expression): number[] | undefined {
  const channels = map.shape[1];
  if (arg.op !== "operand") return filled(channels, constantValue(arg) ?? Number.NaN);
  const operand = map.inputs[arg.index];
  const perChannel = operand.op === "constant" && operand.shape[1] === channels && operand.data.length === channels;
  return perChannel ? [...operand.data] : undefined;
}

/** `before` followed by `map`, if that is still affine in `x`, with finite numbers. */
function followedBy(before: Affine, x: Node, map: Node | undefined): Affine | undefined {
  if (map?.op !== "map" || !sameShape(map.shape, x.shape) || !("args" in map.expression)) return undefined;
  const { op, args } = map.expression;
  const at = args.findIndex((arg) => arg.op === "operand" && map.inputs[arg.index] === x);
  const values = args.length === 2 && at >= 0 ? channelValues(map, args[1 - at]) : undefined;
  if (!values || !(op === "add" || op === "mul" || (at === 0 && (op === "sub" || op === "div")))) return undefined;
  const factor = (c: number) => (op === "mul" ? values[c] : op === "div" ? 1 / values[c] : 1);
  const addend = (c: number) => (op === "add" ? values[c] : op === "sub" ? -values[c] : 0);
  const scale = before.scale.map((value, c) => value * factor(c));
  const shift = before.shift.map((value, c) => value * factor(c) + addend(c));
  return [...scale, ...shift].every((value) => Number.isFinite(Math.fround(value))) ? { scale, shift } : undefined;
}

function scaledWeights(conv: NodeOf<"conv">, weights: NodeOf<"constant">, scale: readonly number[]): Float32Array {
  const [rows, columns] = weights.shape;
  const transposed = conv.kind === "convTranspose";
  const rowsPerGroup = rows / (conv.params.groups ?? 1);
  const run = elementCount(weights.shape.slice(transposed ? 2 : 1));
  const { data } = weights;
  const scaled = new Float32Array(data.length);
  for (const block of range(data.length / run)) {
    const channel = transposed ? Math.floor(block / columns / rowsPerGroup) * columns + (block % columns) : block;
    const factor = scale[channel];
    for (let i = block * run; i < (block + 1) * run; i++) scaled[i] = data[i] * factor;
  }
  return scaled;
}

/** Folds the constant scales and shifts that follow a convolution, such as batch normalisation, into weights and one bias. */
export function foldScales(definition: Definition): Definition {
  const uses = new Uses(definition);
  const chains = new Map<Node, Affine & { conv: NodeOf<"conv">; weights: NodeOf<"constant"> }>();
  for (const conv of definition.nodes) {
    const weights = conv.inputs[1];
    if (conv.op !== "conv" || weights.op !== "constant") continue;
    let affine: Affine = { scale: filled(conv.shape[1], 1), shift: filled(conv.shape[1], 0) };
    let last: Node = conv;
    for (;;) {
      const next = followedBy(affine, last, uses.soleConsumer(last));
      if (!next) break;
      [affine, last] = [next, uses.soleConsumer(last) as Node];
    }
    if (last !== conv) chains.set(last, { ...affine, conv, weights });
  }
  return rewrite(definition, (node, rewriting) => {
    const chain = chains.get(node);
    if (!chain) return undefined;
    const { conv, weights, scale, shift } = chain;
    const layer = rewriting.layer(conv.name);
    const [x, unscaled] = conv.inputs.map(rewriting.renewed);
    const scaled = scale.every((value) => value === 1)
      ? unscaled
      : layer.constant(scaledWeights(conv, weights, scale), weights.shape);
    const sums = layer.add(conv, [x, scaled], conv.shape);
    if (shift.every((value) => value === 0)) return sums;
    return apply(
      layer,
      "add",
      sums,
      perChannel(layer, "the bias", layer.constant(Float32Array.from(shift), [shift.length]), sums),
    );
  });
}
