import { Chain } from "../chain.js";
import type { Definition, Node, Source } from "../network/node.js";
import { Draft } from "../network/parameters.js";
import { prune } from "../passes/rewrite.js";
import { differentiate, type Gradients } from "./backward.js";
import { derivedFrom, placeCheckpoints, segmented } from "./checkpoints.js";
import { port } from "./forward.js";

/** A parameter of a step, and the output that changes it. */
export interface Learned {
  readonly name: string;
  readonly shape: readonly number[];
  /** Its gradient, or a batch's statistic. Absent if the loss does not feel it. */
  readonly change?: "gradient" | "statistic";
}

/** The forward and backward passes for one batch. Parameters are inputs, and their changes outputs. */
export interface TrainingStep {
  readonly definition: Definition;
  readonly learned: readonly Learned[];
  /** The layers after which a checkpoint is kept. */
  readonly checkpoints: readonly string[];
}

/** A stage of a pipeline. The whole of a network has no neighbours. */
export interface Neighbours {
  /** The outputs whose gradients come from the next stage. */
  readonly sent: readonly string[];
  /** The inputs whose gradients go to the one before. */
  readonly received: readonly string[];
  /** How many micro-batches may have gone forward and not yet back. */
  readonly heldMicroBatches: number;
}

const trained = ({ parameters, outputs }: Source): Node[] =>
  [...parameters.keys()].filter(({ name }) => !outputs.has(port("statistic", name)));

function prepare(forward: Source, { sent, received }: Neighbours) {
  const draft = new Draft();
  const results = [...sent, port("loss")].filter((name) => forward.outputs.has(name));
  const seeds = results.map((name) => {
    const result = forward.outputs.get(name) as Node;
    return {
      name: name === port("loss") ? port("seed") : port("gradient", name),
      result,
      seed: draft.layer(`${result.name} (backward)`).add({ op: "input" }, [], result.shape),
    };
  });
  const wanted = [...trained(forward), ...received.map((name) => forward.inputs.get(name) as Node)];
  return { seeds, request: { wanted, seeds: new Map(seeds.map(({ result, seed }) => [result, seed])) } };
}

const ALONE: Neighbours = { sent: [], received: [], heldMicroBatches: 1 };

/** The backward pass of a whole network, with nothing computed again. */
export const plainGradients = (forward: Source): Gradients => differentiate(forward, prepare(forward, ALONE).request);

/** `recompute` names layers of this stage, or is `true` to choose them. */
export function trainingStep(
  forward: Source,
  recompute: boolean | readonly string[],
  neighbours = ALONE,
): TrainingStep {
  const [{ seeds, request }, chain] = [prepare(forward, neighbours), new Chain(forward)];
  const plain = differentiate(forward, request);
  const named = Array.isArray(recompute)
    ? recompute.map((name) => 1 + Math.max(...chain.named("recompute", name)))
    : [];
  const derived = derivedFrom(chain, plain.kept);
  const kept = new Set([...plain.kept].filter((node) => !derived.has(node)));
  const waits = neighbours.sent.length > 0;
  const cuts =
    recompute === true
      ? placeCheckpoints(chain, kept, neighbours.heldMicroBatches)
      : [...new Set(named)].sort((a, b) => a - b);
  const { nodes, gradients } = recompute
    ? differentiate(forward, { ...request, ...segmented(chain, cuts, waits), derived })
    : plain;

  const [inputs, outputs, present] = [new Map(forward.inputs), new Map(forward.outputs), new Set(forward.nodes)];
  for (const { name, seed } of seeds) inputs.set(name, seed);
  for (const name of neighbours.received) {
    const gradient = gradients.get(forward.inputs.get(name) as Node);
    if (gradient) outputs.set(port("gradient", name), gradient);
  }
  const learned = [...forward.parameters.keys()].flatMap((node): Learned[] => {
    const [{ name, shape }, gradient] = [node, gradients.get(node)];
    const isStatistic = outputs.has(port("statistic", name));
    if (present.has(node)) inputs.set(port("parameter", name), node);
    if (gradient && !isStatistic) outputs.set(port("gradient", name), gradient);
    const change = isStatistic ? "statistic" : gradient && "gradient";
    return change || present.has(node) ? [{ name, shape, change }] : [];
  });
  if (neighbours === ALONE && !learned.some(({ change }) => change === "gradient")) {
    throw new TypeError(
      "there is nothing to train: every parameter is frozen, or no gradient of the loss reaches it, as none does through the rounding of a quantised model",
    );
  }
  const definition = prune({ nodes: [...forward.nodes, ...seeds.map(({ seed }) => seed), ...nodes], inputs, outputs });
  return { definition, learned, checkpoints: cuts.map((cut) => chain.layers[cut - 1].name) };
}
