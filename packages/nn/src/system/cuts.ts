import { finish } from "@tileconv/engine";
import { Graph } from "@tileconv/graph";
import { type ChipTarget, elementBytes, indices, product, sumOf } from "@tileconv/target";
import { type Chain, runningSums } from "../chain.js";
import { isView, type Node, type Source } from "../network/node.js";
import { planLayers } from "../passes/schedule.js";
import { type Settings, storedType } from "../settings.js";
import { keptBefore } from "../train/checkpoints.js";
import { portBytes } from "./stage.js";
import { hopSeconds, transferSeconds } from "./time.js";

/** What a stage has to hold beside its weights. */
export interface Load {
  /** For each weight that is trained: its gradient, and the optimiser's state on the chip. */
  readonly trainingBytes: number;
  /** What the backward pass reads, with nothing computed again. */
  readonly kept: ReadonlySet<Node>;
  /** The values that have a gradient. */
  readonly reached: { has(node: Node): boolean };
  readonly recomputes: boolean;
  /** Whether the first stage should have less to do for the time that its inputs take. */
  readonly waitsForHost: boolean;
  heldMicroBatches(stage: number): number;
}

/** Rough figures for the layers from one cut to another, as a given stage. */
export interface Estimates {
  cycles(stage: number, from: number, to: number): number;
  bytes(stage: number, from: number, to: number): number;
}

/** Convolutions have their plans' cycles, and other layers one for each element of a tile. A backward pass costs twice its forward one. */
export function estimateStages(source: Source, chain: Chain, settings: Settings, load: Load): Estimates {
  const chip = settings.target as ChipTarget;
  const plans = finish(planLayers(source, new Graph({ target: chip }), { ...settings, onProgress: undefined }));
  const each = elementBytes(storedType(settings));
  const cyclesOf = (node: Node): number => {
    const elements = Math.max(...[node, ...node.inputs].map(({ shape, varies }) => (varies ? product(shape) : 0)));
    return (
      (plans.get(node)?.plan.cost.cycles ?? 0) +
      (isView(node) ? 0 : chip.syncCycles + (node.op === "take" ? product(node.shape) : elements) / chip.tiles)
    );
  };
  const passesOf = (node: Node): number => (load.reached.has(node) ? 3 + Number(load.recomputes) : 1);
  const counted = new Set<Node>();
  const weightBytes = (node: Node): number => {
    if (counted.has(node) || chain.placeOf(node) !== undefined) return 0;
    counted.add(node);
    const bytes = source.parameters.has(node) ? each + load.trainingBytes : node.op === "constant" ? each : 0;
    return bytes * product(node.shape) + sumOf(node.inputs, weightBytes);
  };
  const cycles = runningSums(chain.layers.map(({ nodes }) => sumOf(nodes, (node) => passesOf(node) * cyclesOf(node))));
  const weights = runningSums(
    chain.layers.map(({ nodes }) => sumOf(nodes, ({ inputs }) => sumOf(inputs, weightBytes))),
  );
  const [kept, crossing] = [keptBefore(chain, load.kept), chain.crossingElements()];
  const crossings = runningSums(crossing);
  const inputBytes = load.waitsForHost ? portBytes([...source.inputs], each) : 0;
  const hostCycles = 1e6 * chip.clockMHz * transferSeconds(inputBytes, chip.links.hostGBps);
  return {
    cycles: (stage, from, to) =>
      (stage === 0 ? hostCycles : 0) +
      cycles[to] -
      cycles[from] +
      1e6 * chip.clockMHz * hopSeconds(chip.links, each * crossing[to], stage + 1),
    bytes(stage, from, to) {
      const [own, held] = [kept[to] - kept[from], load.heldMicroBatches(stage)];
      // Checkpoints and the segment between two are least together when they are equal.
      const checkpoint = (held * (crossings[to] - crossings[from])) / (to - from);
      const recomputed = Math.min(own, 2 * Math.sqrt(own * checkpoint)) + held * crossing[from];
      const activations = load.recomputes ? recomputed : held * own + crossing[from];
      return weights[to] - weights[from] + each * (crossing[to] + activations);
    },
  };
}

/** Any stage that is too full counts for more than all the time that the others take. */
const TOO_FULL = 100;

/** The cuts, both ends included, that balance the stages' times with each under `mostBytes`, or else their bytes. */
export function balancedCuts(
  { cycles, bytes }: Estimates,
  { layers, stages, mostBytes }: Record<"layers" | "stages" | "mostBytes", number>,
): number[] {
  const whole = cycles(0, 0, layers);
  // A high power is ruled by the slowest stage, yet still evens out the others.
  const penalty = (stage: number, from: number, to: number): number => {
    const fullness = bytes(stage, from, to) / mostBytes;
    const size = fullness > 1 ? TOO_FULL * fullness : cycles(stage, from, to) / whole;
    const fourth = size * size * (size * size);
    return fourth * fourth * fourth;
  };
  let best = indices(layers + 1).map((to) => ({
    total: to > 0 ? penalty(0, 0, to) : Number.POSITIVE_INFINITY,
    cuts: [0],
  }));
  for (let stage = 1; stage < stages; stage++) {
    best = best.map((_, to, earlier) => {
      let [total, cut] = [Number.POSITIVE_INFINITY, 0];
      for (let from = stage; from < to; from++) {
        const own = earlier[from].total + penalty(stage, from, to);
        if (own < total) [total, cut] = [own, from];
      }
      return { total, cuts: [...earlier[cut].cuts, cut] };
    });
  }
  return [...best[layers].cuts, layers];
}
