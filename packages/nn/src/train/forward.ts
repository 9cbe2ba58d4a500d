import { isInteger, product } from "@tileconv/target";
import { faultName, isFault } from "../faults.js";
import { apply, perChannel } from "../network/elementwise.js";
import type { Layer } from "../network/layer.js";
import { type Composite, isView, type Node, type Source } from "../network/node.js";
import { inverseDeviation, moments } from "../network/normalisations.js";
import { Draft, frozen, narrowed, rebuild, renewedParts } from "../network/parameters.js";
import { padWithViews } from "../network/sampling.js";
import { reshape } from "../network/views.js";
import { Uses } from "../passes/rewrite.js";
import { showShape } from "../shape.js";
import { addLoss, isPassedOn, usualLoss } from "./losses.js";
import { masked, refuseRecurrentDropout } from "./masks.js";
import { isNamed, type Loss, type TrainingOptions } from "./options.js";

/** The ports that training adds have this mark, which keeps them apart from the network's own. */
export const port = (
  role: "loss" | "seed" | "target" | "parameter" | "statistic" | "sent" | "gradient" | "watch",
  name: string | number = "",
): string => `\u0001${role} ${name}`;

/** The input from which a batch's masks follow, if there is any dropout. */
export const MASK_SEED = /* @__PURE__ */ port("seed", "masks");

/** The layers that read a parameter, directly or through views. */
export function layersOf(parameter: Node, uses: Uses): string[] {
  const readers = uses
    .consumers(parameter)
    .flatMap((reader) => (isView(reader) ? [reader.name, ...layersOf(reader, uses)] : [reader.name]));
  return [...new Set(readers)];
}

/** What a normalisation's operand is stored as, if it has that operand. */
const storedAs = (node: Node): Node => (node && isPassedOn(node) ? storedAs(node.inputs[0]) : node);

function withoutFrozen(source: Source, freeze: NonNullable<TrainingOptions["freeze"]>): Source {
  if (!Array.isArray(freeze)) throw new TypeError("freeze must be a list of names and patterns");
  const [uses, fixed] = [Uses.of(source), new Set<Node>()];
  for (const wanted of freeze) {
    const found = [...source.parameters.keys()].filter((node) =>
      [node.name, ...layersOf(node, uses)].some((name) => isNamed(name, wanted)),
    );
    if (found.length === 0) {
      const [{ name }] = source.parameters.keys();
      throw new RangeError(
        `freeze names ${typeof wanted === "string" ? JSON.stringify(wanted) : wanted}, which is no parameter and no layer that has one: one is ${JSON.stringify(name)}`,
      );
    }
    for (const node of found) fixed.add(node);
  }
  // A normalisation whose scale and bias stay put keeps its statistics too, and those go together.
  for (const { kind, parts } of source.composites.values()) {
    if (kind !== "batchNorm") continue;
    const [mean, variance, ...others] = [parts.mean, parts.variance, parts.scale, parts.bias].map(storedAs);
    const learned = others.filter((node) => source.parameters.has(node));
    const isFixed =
      fixed.has(mean) || fixed.has(variance) || (learned.length > 0 && learned.every((node) => fixed.has(node)));
    if (isFixed) fixed.add(mean).add(variance);
  }
  return fixed.size > 0 ? frozen(source, (node) => fixed.has(node)) : source;
}

/** Normalises by the batch's own statistics, and gives those too: the variance unbiased, as PyTorch keeps it. */
function byBatch(layer: Layer, { axes, epsilon = 0, parts }: Composite): Record<"result" | "mean" | "variance", Node> {
  const { x, scale, bias } = parts;
  const terms = product(x.shape) / x.shape[1];
  if (terms < 2)
    layer.fail(
      `its input ${showShape(x.shape)} has one value in each channel, and so no variance: use a larger batch, or freeze it`,
    );
  const { mean, centred, variance } = moments(layer, x, axes);
  const inverse = inverseDeviation(layer, variance, epsilon);
  const scaled = apply(layer, "mul", centred, apply(layer, "mul", inverse, perChannel(layer, "scale", scale, x)));
  const result = bias ? apply(layer, "add", scaled, perChannel(layer, "bias", bias, x)) : scaled;
  layer.composite(result, {
    kind: "batchStatistics",
    axes,
    parts: { x, centred, inverse, scale, ...(bias && { bias }) },
  });
  const [ownMean, ownVariance] = [mean, apply(layer, "mul", variance, terms / (terms - 1))].map((values) =>
    reshape(layer, values, [x.shape[1]]),
  );
  return { result, mean: ownMean, variance: ownVariance };
}

function lossesOf(
  { outputs }: Source,
  { loss = "usual" }: TrainingOptions,
): [name: string, output: Node, loss: Loss][] {
  const own = [...outputs].filter(([name]) => !isFault(name));
  if (own.length === 0) throw new Error("the network has no output: name one with output(name, value)");
  if (typeof loss === "string" && loss !== "usual") return [[...own[0], loss]];
  if (loss === "usual")
    return own
      .filter(([, node]) => node.varies && !isInteger(node.type))
      .map(([name, node]) => [name, node, usualLoss(node)]);
  return Object.entries(loss ?? {}).map(([name, kind]) => {
    const output = outputs.get(name);
    if (output) return [name, output, kind];
    throw new RangeError(
      `loss names ${JSON.stringify(name)}, but the outputs are ${own.map(([other]) => JSON.stringify(other)).join(", ")}`,
    );
  });
}

/** The forward pass of training. Its outputs are the loss, the batch's statistics, and the checks. */
export function trainingForward(given: Source, options: TrainingOptions): Source {
  if (given.parameters.size === 0) {
    throw new TypeError(
      "the network has no parameters to train: make it with { trainable: true }, or add some with parameter()",
    );
  }
  refuseRecurrentDropout(given);
  const source = withoutFrozen(given, options.freeze ?? []);
  const statistics = new Map<Node, Node[]>();
  const draws = new Map<Node, number>();
  let seed: Node | undefined;
  const forward = rebuild(source, (node, layer, renewed) => {
    const composite = source.composites.get(node);
    if (composite?.kind === "dropout") {
      seed ??= layer.add({ op: "input" }, [], [], "uint32");
      const first = composite.parts.like ?? node;
      if (!draws.has(first)) draws.set(first, draws.size);
      return masked(layer, { ...composite, parts: renewedParts(composite, renewed) }, seed, draws.get(first) as number);
    }
    if (node.op === "pad" && typeof node.value !== "number")
      return padWithViews(layer, { ...node, inputs: node.inputs.map(renewed) }, node.value);
    const isRunning = (part: Node) => source.parameters.has(storedAs(part)) && product(part.shape) === node.shape[1];
    if (composite?.kind !== "batchNorm" || !isRunning(composite.parts.mean) || !isRunning(composite.parts.variance))
      return undefined;
    const own = byBatch(layer, { ...composite, parts: renewedParts(composite, renewed) });
    for (const role of ["mean", "variance"] as const) {
      const running = storedAs(composite.parts[role]);
      statistics.set(running, [...(statistics.get(running) ?? []), reshape(layer, own[role], running.shape)]);
    }
    return own.result;
  });

  const draft = new Draft();
  const layer = draft.layer("loss");
  const total = (terms: readonly Node[]): Node => terms.reduce((sum, term) => apply(layer, "add", sum, term));
  const [inputs, outputs] = [new Map(forward.inputs), new Map([...forward.outputs].filter(([name]) => isFault(name)))];
  if (seed) inputs.set(MASK_SEED, seed);
  for (const [{ name }, batches] of statistics) {
    outputs.set(
      port("statistic", name),
      batches.length > 1 ? apply(layer, "div", total(batches), batches.length) : batches[0],
    );
  }
  const losses = lossesOf(forward, options).map(([name, output, loss]) => {
    const { value, target } = addLoss(layer, output, { loss, classAxis: options.classAxis, source: forward });
    if (target) inputs.set(port("target", name), target);
    return value;
  });
  if (losses.length === 0)
    throw new TypeError(
      "there is nothing to minimise: loss must name an output of floats. In an ONNX model, outputs can choose an earlier tensor",
    );
  outputs.set(port("loss"), total(losses));
  for (const [message, found] of draft.faults) outputs.set(faultName(-outputs.size, message), found);
  const composites = new Map([...forward.composites, ...draft.composites]);
  return narrowed({ ...forward, nodes: [...forward.nodes, ...draft.nodes], inputs, composites }, outputs);
}
