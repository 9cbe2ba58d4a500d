import {
  compileImageInSteps,
  type Executable,
  install,
  joinProfiles,
  Pacer,
  Queue,
  type RunOptions,
} from "@tileconv/engine";
import { sequence } from "@tileconv/graph";
import type { BackendName } from "@tileconv/jit";
import type { Elements } from "@tileconv/target";
import { describePorts, reporter } from "../compile.js";
import { isFault, reportFaults } from "../faults.js";
import { checkedInputs } from "../inputs.js";
import type { InputData, ModelInputs, TensorInfo } from "../model.js";
import { type Network, sourceOf } from "../network/network.js";
import type { Source } from "../network/node.js";
import type { Weights } from "../network/parameters.js";
import { optimise } from "../passes/optimise.js";
import { Uses } from "../passes/rewrite.js";
import { layerFacts, type NetworkProfile } from "../profile.js";
import { resolveSettings } from "../settings.js";
import { withUsefulThreads } from "../useful-threads.js";
import { fitStep } from "./fit-step.js";
import { layersOf, MASK_SEED, port, trainingForward } from "./forward.js";
import { GOES_ON, lowerStep, SCALARS, type Updating } from "./lower-step.js";
import { hashOf } from "./masks.js";
import { updateRule } from "./optimisers.js";
import { checkNumber, checkRecompute, type TrainerOptions } from "./options.js";
import { type TrainingStep, trainingStep } from "./step.js";
import { watchPort } from "./watch.js";

/** A parameter of a network that is being trained. */
export interface ParameterInfo {
  readonly name: string;
  readonly shape: readonly number[];
  /** The layers that read it. */
  readonly layers: readonly string[];
  /** What changes it: its gradient, or each batch's statistics. Absent if it is frozen, or the loss does not feel it. */
  readonly change?: "gradient" | "statistic";
}

/** One batch. */
export interface TrainingBatch {
  readonly inputs: ModelInputs;
  /** By the names of the outputs; or bare, if there is one. */
  readonly targets?: InputData | ModelInputs;
  /** For the update that this batch ends, if it ends one. */
  readonly learningRate?: number;
  readonly signal?: AbortSignal;
}

/** A network that is compiled for training. It holds the weights and the optimiser's state. Overlapping calls queue. */
export interface Trainer {
  /** Those that the loss needs. */
  readonly inputs: readonly TensorInfo[];
  readonly targets: readonly TensorInfo[];
  readonly parameters: readonly ParameterInfo[];
  /** With `recompute`, the layers after which a checkpoint is kept. */
  readonly checkpoints: readonly string[];
  readonly backend: BackendName;
  /** Memory for a batch and all that is computed from it; weights, gradients and state are not counted. */
  readonly activationBytes: number;
  /**
   * Takes a batch's gradients, and after every `microBatches` of them updates the weights. The loss is from before the
   * update. If it or a gradient is not finite, or the batch fails a check, this rejects and drops the gradients since the last update.
   */
  step(batch: TrainingBatch): Promise<{ readonly loss: number; readonly updated: boolean }>;
  /** Times the layers of one batch and an update on the host. The update is a real one, and earlier batches are dropped. */
  measure(batch: TrainingBatch): Promise<NetworkProfile>;
  /** The gradients of the latest update, or of the batches since then, each divided by `microBatches`. */
  gradients(): Promise<Weights>;
  /** A copy of every parameter, for the option `weights` of `compileNetwork` or of another trainer. */
  weights(): Promise<Weights>;
  dispose(): void;
  [Symbol.dispose](): void;
}

interface Parts extends Pick<Trainer, "inputs" | "targets" | "parameters" | "checkpoints"> {
  readonly executable: Executable;
  readonly updating: Updating;
  readonly learningRate: number;
  readonly lossScale: number;
  /** Absent if there is no dropout. */
  readonly seed?: number;
  readonly faults: readonly string[];
  /** The parameters that the graph has no variable for. */
  readonly fixed: ReadonlyMap<string, Float32Array>;
  report(profile: NetworkProfile["profile"]): NetworkProfile;
}

function createTrainer({
  executable,
  updating,
  learningRate: usualRate,
  lossScale,
  seed,
  faults,
  fixed,
  report,
  ...facts
}: Parts): Trainer {
  const [queue, { rule, microBatches }] = [new Queue(), updating];
  const watched = facts.parameters.filter(({ change, shape }) => change && !shape.includes(0));
  let [gathered, updates, batches] = [0, 0, 0];

  function arraysOf(batch: TrainingBatch): Record<string, Elements> {
    const [inputs, targets] = [batch.inputs, batch.targets ?? {}];
    const isBare =
      ArrayBuffer.isView(targets) ||
      Array.isArray(targets) ||
      typeof targets !== "object" ||
      ("data" in targets && !facts.targets.some(({ name }) => name === "data"));
    const named = (isBare ? { [facts.targets[0]?.name ?? "target"]: targets } : targets) as ModelInputs;
    const arrays = Object.entries(checkedInputs(facts.inputs, inputs));
    try {
      for (const [name, array] of Object.entries(checkedInputs(facts.targets, named)))
        arrays.push([port("target", name), array]);
    } catch (error) {
      (error as Error).message = (error as Error).message.replace(/\binput(?=s?\b)/g, "target");
      throw error;
    }
    return Object.fromEntries(queue.busy ? arrays.map(([name, array]) => [name, array.slice()]) : arrays);
  }

  const gradientsRun = (given: Record<string, Elements>, earlier: number, signal?: AbortSignal): RunOptions => ({
    program: "gradients",
    inputs: {
      ...given,
      [port("seed")]: Float32Array.of(lossScale / microBatches),
      [GOES_ON]: Float32Array.of(earlier),
      ...(seed !== undefined && {
        [MASK_SEED]: Uint32Array.of(hashOf(seed % 2 ** 32, Math.floor(seed / 2 ** 32), batches++)),
      }),
    },
    outputs: [port("loss"), ...faults, ...watched.map(({ name }) => watchPort(name))],
    signal,
  });
  const updateRun = (learningRate: number): RunOptions => ({
    program: "update",
    inputs: { [SCALARS]: Float32Array.from(rule.scalars(learningRate, ++updates)) },
    outputs: [],
  });

  async function checkedLoss(run: RunOptions): Promise<number> {
    // Until this batch has passed, the sums count as spoiled.
    gathered = 0;
    const results = await executable.run(run);
    reportFaults(faults, results);
    const [loss] = results[port("loss")];
    const spoiled = watched.findLast(({ name }) => !results[watchPort(name)].every(Number.isFinite));
    if (Number.isFinite(loss) && !spoiled) return loss;
    const found = Number.isFinite(loss)
      ? `the ${spoiled?.change} of ${JSON.stringify(spoiled?.name)} is not finite`
      : `the loss is ${loss}`;
    const lowered = lossScale > 1 && Number.isFinite(loss) ? "lossScale" : "the learning rate";
    throw new RangeError(`${found}, so the weights were left as they were: check the batch, or lower ${lowered}`);
  }

  async function queued<Result>(
    batch: TrainingBatch,
    work: (given: Record<string, Elements>, learningRate: number) => Promise<Result>,
  ): Promise<Result> {
    const [given, learningRate] = [
      arraysOf(batch),
      checkNumber("learningRate", batch.learningRate ?? usualRate, "amount"),
    ];
    return queue.add(() => work(given, learningRate), batch.signal);
  }

  const read = (role: "parameter" | "gradient", chosen: readonly ParameterInfo[], scale = 1): Promise<Weights> =>
    queue.add(async () => {
      const outputs = chosen.filter(({ name }) => !fixed.has(name)).map(({ name }) => port(role, name));
      const arrays = await executable.run({ program: "weights", outputs });
      const dataOf = (name: string) => fixed.get(name)?.slice() ?? arrays[port(role, name)];
      return Object.fromEntries(
        chosen.map(({ name, shape }) => [
          name,
          { data: scale === 1 ? dataOf(name) : dataOf(name).map((x) => x * scale), shape: [...shape] },
        ]),
      );
    });

  const dispose = (): void => executable.dispose();
  return {
    ...facts,
    backend: executable.backend.name,
    activationBytes: executable.memory.temporaryBytes,
    step: (batch) =>
      queued(batch, async (given, learningRate) => {
        const earlier = gathered;
        const loss = await checkedLoss(gradientsRun(given, earlier, batch.signal));
        gathered = (earlier + 1) % microBatches;
        if (gathered === 0) await executable.run(updateRun(learningRate));
        return { loss, updated: gathered === 0 };
      }),
    measure: (batch) =>
      queued(batch, async (given, learningRate) => {
        const run = gradientsRun(given, 0, batch.signal);
        await checkedLoss(run);
        return report(joinProfiles([await executable.measure(run), await executable.measure(updateRun(learningRate))]));
      }),
    gradients: () =>
      read(
        "gradient",
        facts.parameters.filter(({ change }) => change === "gradient"),
        1 / lossScale,
      ),
    weights: () => read("parameter", facts.parameters),
    dispose,
    [Symbol.dispose]: dispose,
  };
}

function describeParameters(source: Source, { learned }: TrainingStep): ParameterInfo[] {
  const [uses, changes] = [Uses.of(source), new Map(learned.map(({ name, change }) => [name, change]))];
  return [...source.parameters.keys()].map((node) => ({
    name: node.name,
    shape: [...node.shape],
    layers: layersOf(node, uses),
    change: changes.get(node.name),
  }));
}

/**
 * Makes a network ready to train, on the host or on a modelled chip. The forward pass, the gradients and the update are
 * one graph, which keeps its own copy of the weights.
 */
export async function compileTrainer(network: Network, options: TrainerOptions): Promise<Trainer> {
  if (options?.loss === undefined)
    throw new TypeError('a trainer needs the option loss: "crossEntropy", "squaredError" or "mean"');
  const {
    loss,
    classAxis,
    freeze,
    optimiser,
    microBatches = 1,
    recompute = false,
    lossScale = 1,
    statisticsRate = 0.1,
    seed = 0,
    ...others
  } = options;
  const { learningRate = optimiser?.kind === "adam" ? 0.001 : 0.01, ...compiling } = others;
  const updating = {
    rule: updateRule(optimiser, lossScale),
    watches: true,
    microBatches: checkNumber("microBatches", microBatches, "count"),
    statisticsRate: statisticsRate === 1 ? 1 : checkNumber("statisticsRate", statisticsRate, "share"),
  };
  checkNumber("learningRate", learningRate, "amount");
  checkNumber("seed", seed, "whole");
  checkRecompute(recompute);
  if (typeof compiling.chips === "number")
    throw new TypeError("a trainer runs on one machine: give a number of chips to profileNetwork");
  const [asked, source] = [resolveSettings(compiling), sourceOf(network, options.weights)];
  const forward = trainingForward(source, { loss, classAxis, freeze });
  const whole = trainingStep(forward, recompute);
  const settings = { ...withUsefulThreads(asked, whole.definition), trains: true, onProgress: undefined };
  const { signal, guardWords, chips } = settings;
  const pacer = new Pacer(signal);
  const step = { ...whole, definition: await pacer.run(optimise(whole.definition, settings)) };
  const { graph, gradients, update, plans } = await pacer.run((chips ? fitStep : lowerStep)(step, updating, settings));
  const [programs, threads] = [{ gradients, update, weights: sequence([]) }, chips && settings.conv.threads];
  const image = await pacer.run(compileImageInSteps(graph, programs, { threads, guardWords }, chips?.assertFits));
  const executable = await install(image, { signal, onProgress: options.onProgress });

  const first = [...source.parameters].map(([{ name }, data]) => [name, data] as const);
  const isHeld = (name: string): boolean => graph.inputs.has(port("parameter", name));
  const inputs = Object.fromEntries(
    first.filter(([name]) => isHeld(name)).map(([name, data]) => [port("parameter", name), data]),
  );
  await executable.run({ program: "weights", inputs, outputs: [] });
  const ports = describePorts(forward.inputs).filter(({ name }) => name !== MASK_SEED);
  const isTarget = ({ name }: TensorInfo): boolean => name.startsWith(port("target"));
  return createTrainer({
    inputs: ports.filter((one) => !isTarget(one)),
    targets: ports.filter(isTarget).map((one) => ({ ...one, name: one.name.slice(port("target").length) })),
    parameters: describeParameters(source, step),
    checkpoints: step.checkpoints,
    executable,
    updating,
    learningRate,
    lossScale,
    seed: forward.inputs.has(MASK_SEED) ? seed : undefined,
    faults: [...forward.outputs.keys()].filter(isFault),
    fixed: new Map(first.filter(([name]) => !isHeld(name)).map(([name, data]) => [name, data.slice()])),
    report: reporter(graph.target, layerFacts(step.definition, plans)),
  });
}
