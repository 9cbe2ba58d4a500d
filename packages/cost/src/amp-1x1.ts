import { type AmpUnits, type AmpWeights, checkUnits, unitPasses, weightLoadCycles } from "./amp-units.js";
import { exact, flag, list, natural, reject } from "./domain.js";
import { checkGroups, type GroupCounts } from "./groups.js";
import { costOfLists, denseRows, type FieldShape, sumOverShare, sync, type Worklist } from "./partition.js";

/** One visit of AMP 1×1 to the field. */
export interface Amp1x1Pass extends AmpUnits {
  /** Whether the pass overwrites the partials, where later ones add to them. */
  readonly zeroing: boolean;
}

/** The supervisor's loops around AMP 1×1. */
export interface Amp1x1Loops extends AmpUnits, AmpWeights, GroupCounts {
  readonly outChansPerGroup: number;
}

type Variant = "float" | "fastHalf" | "slowHalf" | "quarter";

/** A worker's cycles: runs of 0, 1 and 2 have code of their own, and longer ones fill a pipeline. */
const WORKER = {
  float: { idle: 0, shortRun: [24, 47, 46], pipelineFill: 22, perOutput: 8 },
  fastHalf: { idle: 0, shortRun: [15, 26, 35], pipelineFill: 19, perOutput: 4 },
  slowHalf: { idle: 0, shortRun: [24, 39, 40], pipelineFill: 29, perOutput: 4 },
  quarter: { idle: 17, shortRun: [21, 35, 40], pipelineFill: 32, perOutput: 4 },
};
const ZEROING = { loopSetup: 2, slowHalfPerOutput: 2, fastHalfSaving: 1, quarterSaving: 5 };
const SUPERVISOR_OVERLAP = 14;

const SUPERVISOR = {
  entry: 50,
  /** The fast half kernel keeps worker state in registers, which each worker sets up once. */
  workerStateSetup: 4,
  workerStatePerInGroup: 3,
  first: { inGroup: 23, outGroup: 19, unitPass: 7 },
  later: { inGroup: 16, outGroup: 19, unitPass: 6 },
};
const QUARTER_SUPERVISOR = {
  entry: 46,
  convGroup: { fixed: 9, perWorker: 2 },
  firstInGroup: { fixed: 21, perWorker: 26 },
  laterInGroup: { fixed: 6, perWorker: 17 },
};

function variantOf(args: AmpUnits): Variant {
  const float = checkUnits(args);
  if (args.inputType !== "half") return args.inputType;
  return float || args.convUnits === 16 ? "fastHalf" : "slowHalf";
}

/** What overwriting adds to a run: two kernels clear the partials first, and two save loading them. */
function zeroingCycles(variant: Variant, length: number, convUnits: number): number {
  if (variant === "fastHalf") return -ZEROING.fastHalfSaving;
  if (length === 0) return 0;
  if (variant === "quarter") return -ZEROING.quarterSaving;
  return ZEROING.loopSetup + length * (variant === "float" ? convUnits / 2 : ZEROING.slowHalfPerOutput);
}

/** A worker's cycles from the length of its one run, if it has one. */
function workerCost(args: Amp1x1Pass): (length: number | undefined) => number {
  const variant = variantOf(args);
  const zeroing = flag("zeroing", args.zeroing);
  const { idle, shortRun, pipelineFill, perOutput } = WORKER[variant];
  return (length) => {
    if (length === undefined) return idle;
    const run = length < shortRun.length ? shortRun[length] : pipelineFill + perOutput * length;
    return run + (zeroing ? zeroingCycles(variant, length, args.convUnits) : 0);
  };
}

const checkOneRun = (runs: number) => (runs <= 1 ? runs : reject("a worker's run count", runs, "at most 1 in AMP 1×1"));
const countRun = () => 1;
const runLength = (length: number) => length;

/** Cycles of one pass of AMP 1×1 over the field. Each worker has at most one run. */
export function amp1x1Inner(args: Amp1x1Pass & { readonly worklists: readonly Worklist[] }): number {
  const cost = workerCost(args);
  const costOfList = (runs: Worklist) =>
    cost(checkOneRun(list("a worklist", runs).length) ? natural("a run's length", runs[0]) : undefined);
  return sync(args.workers, costOfLists(args.worklists, args.workers, costOfList), SUPERVISOR_OVERLAP);
}

/** `amp1x1Inner` for a field that is shared evenly among the workers. */
export function amp1x1InnerFromShape(args: Amp1x1Pass & FieldShape): number {
  const cost = workerCost(args);
  const rows = denseRows(args);
  const { workers } = args;
  const costOfWorker = (worker: number) => {
    const busy = checkOneRun(sumOverShare(rows, worker, workers, countRun));
    return cost(busy ? sumOverShare(rows, worker, workers, runLength) : undefined);
  };
  return sync(workers, costOfWorker, SUPERVISOR_OVERLAP);
}

function loopCycles(args: Amp1x1Loops, firstPassCycles: number, laterPassCycles: number): number {
  const variant = variantOf(args);
  const { convGroups, inGroups, outGroups } = checkGroups(args);
  const { workers } = args;
  const passes = unitPasses(args);
  const load = weightLoadCycles(args, 1);
  if (variant === "quarter") {
    const { entry, convGroup, firstInGroup, laterInGroup } = QUARTER_SUPERVISOR;
    const first = firstInGroup.fixed + firstInGroup.perWorker * workers + load + firstPassCycles;
    const later = laterInGroup.fixed + laterInGroup.perWorker * workers + load + laterPassCycles;
    const perConvGroup = convGroup.fixed + convGroup.perWorker * workers;
    return exact(entry + convGroups * (perConvGroup + outGroups * (first + (inGroups - 1) * later)));
  }
  const { entry, workerStateSetup, workerStatePerInGroup, first, later } = SUPERVISOR;
  // All but the slow half kernel do one instruction ahead of the loops, in place of inside them.
  const hoisted = variant === "slowHalf" ? 0 : 1;
  const firstOutGroup = first.outGroup - hoisted + passes * (first.unitPass + load + firstPassCycles);
  const laterOutGroup = later.outGroup + passes * (later.unitPass + load + laterPassCycles);
  const firstInGroup = first.inGroup + hoisted + outGroups * firstOutGroup;
  const laterInGroup = later.inGroup - hoisted + outGroups * laterOutGroup;
  const workerState = workers * (workerStateSetup + workerStatePerInGroup * inGroups * convGroups);
  const setup = entry + (variant === "fastHalf" ? workerState : 0);
  return exact(setup + convGroups * (firstInGroup + (inGroups - 1) * laterInGroup));
}

/** Cycles of an AMP 1×1 vertex, given those of its first pass and of each later one. */
export function amp1x1Outer(
  args: Amp1x1Loops & { readonly innerZeroingCycles: number; readonly innerCycles: number },
): number {
  const first = natural("innerZeroingCycles", args.innerZeroingCycles);
  return loopCycles(args, first, natural("innerCycles", args.innerCycles));
}

/** Cycles of an AMP 1×1 vertex with these worklists. */
export function amp1x1(args: Amp1x1Loops & { readonly worklists: readonly Worklist[] }): number {
  return loopCycles(args, amp1x1Inner({ ...args, zeroing: true }), amp1x1Inner({ ...args, zeroing: false }));
}
