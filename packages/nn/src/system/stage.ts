import { finish, type PeakBytes, type Profile, type StageProfile } from "@tileconv/engine";
import { type ChipTarget, elementBytes, isInteger, product, sumOf } from "@tileconv/target";
import type { Chain } from "../chain.js";
import { isFault } from "../faults.js";
import { type Fitted, lowerToFit } from "../fit.js";
import { lower } from "../lower/lower.js";
import type { Definition, Node, Source } from "../network/node.js";
import { narrowed, rebuild } from "../network/parameters.js";
import { optimise } from "../passes/optimise.js";
import { byLayer, layerFacts, type NetworkProfile } from "../profile.js";
import { type Settings, storedType } from "../settings.js";
import { fitStep } from "../train/fit-step.js";
import { port } from "../train/forward.js";
import type { Holding, Updating } from "../train/lower-step.js";
import { stateBytes } from "../train/optimisers.js";
import { isNamed } from "../train/options.js";
import { phaseOf, type TrainingPhase } from "../train/phases.js";
import { trainingStep } from "../train/step.js";

/** A whole network that is to be cut. `training` is absent for inference. */
export interface Work {
  readonly source: Source;
  readonly chain: Chain;
  readonly settings: Settings;
  readonly detail?: boolean;
  readonly training?: {
    readonly updating: Updating;
    readonly recompute: boolean | readonly string[];
    /** The values that have a gradient. */
    readonly reached: { has(node: Node): boolean };
  };
}

export interface CostedStage {
  readonly costs: NetworkProfile;
  readonly stage: StageProfile;
}

type Ports = readonly (readonly [string, Node])[];

export const portBytes = (ports: Ports, floatBytes: number): number =>
  sumOf(ports, ([, { shape, type }]) => product(shape) * (isInteger(type) ? elementBytes(type) : floatBytes));

const numbered = (nodes: readonly Node[]): [string, Node][] => nodes.map((node, i) => [port("sent", i), node]);

/** The layers between two cuts. What crosses those is among its inputs and outputs. */
function between({ source, chain }: Work, from: number, to: number): Source {
  if (from === 0 && to === chain.layers.length) return source;
  const entering = new Set(chain.crossing(from));
  const cut = rebuild(source, (node, layer) =>
    entering.has(node) ? layer.add({ op: "input" }, [], node.shape, node.type) : undefined,
  );
  const own = [...source.outputs].filter(([, node]) => {
    const place = chain.placeOf(node) ?? chain.layers.length - 1;
    return place >= from && place < to;
  });
  const renewed = (ports: [string, Node][]) => ports.map(([name, node]) => [name, cut.renewed(node)] as const);
  const inputs = new Map([...cut.inputs, ...renewed(numbered([...entering]))]);
  return narrowed({ ...cut, inputs }, new Map(renewed([...own, ...numbered(chain.crossing(to))])));
}

function peakBytesOf({ peak }: Profile, holdings: ReadonlyMap<string, Holding>): PeakBytes {
  const bytes = { weights: 0, gradients: 0, optimiserState: 0, activations: 0, code: 0, other: 0 };
  for (const { name, alwaysLive, bytes: own } of peak.variables) {
    const isCode = /^\((code|stacks|vertex state)\)$/.test(name);
    bytes[
      holdings.get(name) ??
        (isCode ? "code" : phaseOf(name) === "recomputed" ? "activations" : alwaysLive ? "weights" : "other")
    ] += own;
  }
  return bytes;
}

/** Builds the graph of one stage, and profiles it. */
export function costStage(
  work: Work,
  { from, to, heldMicroBatches }: Record<"from" | "to" | "heldMicroBatches", number>,
): CostedStage {
  const { chain, settings, detail, training } = work;
  const [part, layers] = [between(work, from, to), chain.layers.slice(from, to)];
  const floatBytes = elementBytes(storedType(settings));
  const bytesOf = (ports: Ports): number => portBytes(ports, floatBytes);
  const [received, sent] = [from, to].map((cut) => numbered(chain.crossing(cut)));
  const isHosts = ([name]: [string, Node]): boolean =>
    !isFault(name) && !name.startsWith(port("sent")) && !name.startsWith(port("statistic"));
  const describe = (
    definition: Definition,
    { plans, profile }: Pick<Fitted, "plans" | "profile">,
    more: Partial<StageProfile>,
  ): CostedStage => {
    const costs = byLayer(profile, settings.target, layerFacts(definition, plans), settings.type);
    const secondsOf = (...phases: TrainingPhase[]): number =>
      sumOf(costs.layers, ({ name, cycles }) => (phases.includes(training ? phaseOf(name) : "forward") ? cycles : 0)) /
      (1e6 * (settings.target as ChipTarget).clockMHz);
    const stage = {
      firstLayer: layers[0]?.name ?? "",
      lastLayer: layers.at(-1)?.name ?? "",
      forwardSeconds: secondsOf("forward"),
      backwardSeconds: secondsOf("recomputed", "backward", "weight gradient"),
      updateSeconds: secondsOf("update"),
      sentBytes: bytesOf(sent),
      returnedBytes: 0,
      hostBytes: bytesOf([...part.inputs, ...part.outputs].filter(isHosts)),
      gradientBytes: 0,
      streamedBytes: 0,
      heldMicroBatches,
      checkpoints: [],
      maxTileBytes: profile.maxTileBytes,
      ...(profile.overflow && { overflow: profile.overflow }),
      ...more,
    };
    return { costs, stage };
  };
  if (!training) {
    const definition = finish(optimise(part, settings));
    return describe(definition, finish(lowerToFit((each) => lower(definition, each), settings, { detail })), {});
  }

  const { recompute, reached, updating } = training;
  const [returned, awaited] = [received, sent].map((ports) => ports.filter(([, node]) => reached.has(node)));
  const isAlone = layers.length === chain.layers.length;
  const neighbours = isAlone
    ? undefined
    : { received: returned.map(([name]) => name), sent: awaited.map(([name]) => name), heldMicroBatches };
  const own =
    typeof recompute === "boolean"
      ? recompute
      : recompute.filter((wanted) => layers.some(({ name }) => isNamed(name, wanted)));
  const whole = trainingStep(part, own, neighbours);
  const step = { ...whole, definition: finish(optimise(whole.definition, settings)) };
  const fitted = finish(fitStep(step, { ...updating, waiting: heldMicroBatches - 1 }, settings, { detail }));
  const elements = sumOf(step.learned, ({ shape, change }) => (change === "gradient" ? product(shape) : 0));
  return describe(step.definition, fitted, {
    returnedBytes: bytesOf(returned),
    gradientBytes: elements * floatBytes,
    streamedBytes: updating.streamsState ? 2 * elements * stateBytes(updating.rule, floatBytes) : 0,
    checkpoints: step.checkpoints,
    peakBytes: peakBytesOf(fitted.profile, fitted.holdings),
  });
}
