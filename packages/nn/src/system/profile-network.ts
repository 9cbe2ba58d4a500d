import { type Chips, chips as chipCode } from "@tileconv/conv";
import { joinProfiles, type SystemProfile } from "@tileconv/engine";
import { type ChipTarget, elementBytes, indices } from "@tileconv/target";
import { Chain } from "../chain.js";
import { withoutDropout } from "../network/dropout.js";
import { definitionOf, type Network, sourceOf } from "../network/network.js";
import { byLayer, type NetworkProfile } from "../profile.js";
import { type NetworkOptions, resolveSettings, storedType } from "../settings.js";
import { trainingForward } from "../train/forward.js";
import { stateBytes, updateRule } from "../train/optimisers.js";
import { checkNumber, checkRecompute, type TrainingOptions } from "../train/options.js";
import { plainGradients } from "../train/step.js";
import { balancedCuts, estimateStages, type Load } from "./cuts.js";
import { heldMicroBatches, replicasOf, scaleSystem } from "./scale.js";
import { type CostedStage, costStage, type Work } from "./stage.js";

/** What is costed, and on how many chips. */
export interface SystemOptions extends TrainingOptions {
  /** The default is `"forward"`. */
  readonly pass?: "forward" | "training";
  /** The chips of one pipeline: their number, to be balanced, or the first layer of each after the first. */
  readonly stages?: number | readonly string[];
  /** Tiles of each chip that only talk to the host, which then happens while the others compute. */
  readonly ioTiles?: number;
  /** Keeps the optimiser's state in streaming memory between updates. */
  readonly streamState?: boolean;
}

/** Options of `profileNetwork`. */
export interface ProfileNetworkOptions extends Omit<NetworkOptions, "chips">, SystemOptions {
  /** The number of chips in all, by default one pipeline's. Each further pipeline is a replica, with batches of its own. */
  readonly chips?: number | Chips;
  /** Adds figures for each tile. */
  readonly detail?: boolean;
}

/** A network on modelled chips. Its cycles are those of one micro-batch through every stage, and in training one update. */
export interface SystemNetworkProfile extends NetworkProfile {
  readonly target: ChipTarget;
  /** Of all the chips, with their links and the host's. */
  readonly samplesPerSecond: number;
  readonly system: SystemProfile;
}

const MAX_STAGES = 64;
/** The share of a chip that a stage's lasting tensors may take at first. Code and temporaries need the rest. */
const FIRST_SHARE = 0.6;
const MAX_CUTTINGS = 3;

const worstBytes = (stages: readonly CostedStage[]): number =>
  Math.max(...stages.map(({ stage }) => (stage.overflow ? stage.overflow.neededBytes - stage.overflow.tileBytes : 0)));

function namedCuts(chain: Chain, names: readonly string[]): number[] {
  const cuts = [0, ...names.map((name) => chain.named("stages", name)[0]), chain.layers.length];
  const odd = names.find((_, i) => cuts[i + 1] <= cuts[i]);
  if (odd === undefined) return cuts;
  throw new RangeError(
    `stages names ${JSON.stringify(odd)}, which leaves the stage before it empty: name the first layer of each later stage, in order`,
  );
}

/** Cuts by estimates. If a stage then overflows, they are tried again with less room. */
function costStages(
  work: Work,
  stages: number | readonly string[],
  load: Load,
  onProgress?: (done: number) => void,
): CostedStage[] {
  const { chain, source, settings } = work;
  const costed = new Map<string, CostedStage>();
  const cost = (cuts: readonly number[]): CostedStage[] =>
    cuts.slice(1).map((to, i) => {
      const [key, share] = [`${i} ${cuts[i]} ${to}`, 1 / (cuts.length - 1)];
      const own = {
        ...work,
        settings: {
          ...settings,
          onProgress: costed.size > i ? undefined : (done: number) => onProgress?.((i + done) * share),
        },
      };
      if (!costed.has(key))
        costed.set(key, costStage(own, { from: cuts[i], to, heldMicroBatches: load.heldMicroBatches(i) }));
      return costed.get(key) as CostedStage;
    });
  const layers = chain.layers.length;
  if (typeof stages !== "number") return cost(namedCuts(chain, stages));
  if (stages === 1) return cost([0, layers]);
  if (stages > layers) throw new RangeError(`stages is ${stages}, but the network has only ${layers} layers`);
  const estimates = estimateStages(source, chain, settings, load);
  let mostBytes = FIRST_SHARE * settings.target.tiles * settings.target.tileMemoryBytes;
  let best: CostedStage[] | undefined;
  for (let attempt = 0; attempt < MAX_CUTTINGS && (!best || worstBytes(best) > 0); attempt++) {
    const cuts = balancedCuts(estimates, { layers, stages, mostBytes });
    const tried = cost(cuts);
    if (!best || worstBytes(tried) < worstBytes(best)) best = tried;
    mostBytes = Math.min(
      mostBytes,
      ...tried.flatMap(({ stage }, i) => (stage.overflow ? [0.8 * estimates.bytes(i, cuts[i], cuts[i + 1])] : [])),
    );
  }
  return best as CostedStage[];
}

/**
 * Costs a network on modelled chips, without running it: its forward pass, or a step of training. A network that does not
 * fit is still reported.
 */
export function profileNetwork(network: Network, options: ProfileNetworkOptions): SystemNetworkProfile {
  const {
    detail,
    pass = "forward",
    chips: given,
    stages = 1,
    microBatches = 1,
    ioTiles = 0,
    onProgress,
    ...others
  } = options;
  const { loss, classAxis, freeze, optimiser, recompute = false, streamState, ...compiling } = others;
  const { target: chip } = resolveSettings({ ...compiling, chips: chipCode });
  if (chip.kind === "host") {
    throw new TypeError(
      "the host has no cycle model: name a chip as the target, or time a compiled model with measure()",
    );
  }
  if (pass !== "forward" && pass !== "training")
    throw new RangeError(`pass is ${JSON.stringify(pass)}, but a network's is "forward" or "training"`);
  const trains = pass === "training";
  checkRecompute(recompute);
  const idle = Object.entries({ loss, classAxis, freeze, optimiser, recompute, streamState }).find(
    ([, value]) => value && !trains,
  );
  if (idle) throw new TypeError(`${idle[0]} has no effect on a forward pass: it is for training`);
  const length = Array.isArray(stages) ? stages.length + 1 : checkNumber("stages", stages as number, "count");
  if (length > MAX_STAGES) throw new RangeError(`there are ${length} stages, but the limit is ${MAX_STAGES}`);
  const chips = given === undefined || typeof given === "object" ? length : given;
  replicasOf(chips, length);
  if (!indices(chip.tiles).includes(ioTiles))
    throw new RangeError(`ioTiles is ${ioTiles}, but must be a whole number from 0 to ${chip.tiles - 1}`);
  checkNumber("microBatches", microBatches, "count");

  const settings = {
    ...resolveSettings({ ...compiling, chips: chipCode, tiles: chip.tiles - ioTiles }),
    trains,
    isOnlyCosted: true,
  };
  const named = [stages, recompute].flatMap((names) => (Array.isArray(names) ? names : []));
  const source = trains
    ? trainingForward(withoutDropout(sourceOf(network, options.weights), named), { loss, classAxis, freeze })
    : definitionOf(network, options.weights, named);
  const [chain, backward, rule] = [
    new Chain(source),
    trains ? plainGradients(source) : undefined,
    updateRule(optimiser),
  ];
  for (const name of Array.isArray(recompute) ? recompute : []) chain.named("recompute", name);
  const updating = { rule, microBatches, statisticsRate: 0.1, streamsState: streamState };
  const gradientBytes = elementBytes(storedType(settings));
  const load: Load = {
    trainingBytes: gradientBytes + (streamState ? 0 : stateBytes(rule, gradientBytes)),
    kept: backward?.kept ?? new Set(),
    reached: backward?.gradients ?? new Set(),
    recomputes: Boolean(recompute),
    // In training, the backward turns would lose what the forward ones gained.
    waitsForHost: !trains && ioTiles === 0,
    heldMicroBatches: (stage) => (trains ? heldMicroBatches(microBatches, stage, length) : 1),
  };
  if (streamState && chip.streamingMemory.capacityGB === 0)
    throw new RangeError(`${chip.name} has no streaming memory for the optimiser's state`);
  const work = {
    source,
    chain,
    settings,
    detail,
    training: backward && { updating, recompute, reached: backward.gradients },
  };
  const costed = costStages(work, stages, load, onProgress);
  const streamedGB = Math.max(...costed.map(({ stage }) => stage.streamedBytes)) / 2e9;
  if (streamedGB > chip.streamingMemory.capacityGB) {
    throw new RangeError(
      `the optimiser's state takes ${streamedGB.toPrecision(3)} GB, but a chip has ${chip.streamingMemory.capacityGB} GB of streaming memory`,
    );
  }

  const [first] = source.inputs.values();
  const facts = new Map(costed.flatMap(({ costs }) => costs.layers.map((layer) => [layer.name, layer] as const)));
  const whole =
    costed.length === 1
      ? costed[0].costs
      : byLayer(joinProfiles(costed.map(({ costs }) => costs.profile)), settings.target, facts, settings.type);
  const pipeline = { stages: costed.map(({ stage }) => stage), batchSize: first?.shape[0] ?? 1, ioTiles, microBatches };
  const system = scaleSystem({ target: chip, layers: whole.layers, system: pipeline }, { chips });
  onProgress?.(1);
  return { ...whole, target: chip, samplesPerSecond: system.samplesPerSecond, system };
}
