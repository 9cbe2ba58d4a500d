import { hostRowsCycles } from "@tileconv/codelets";
import { ceilDiv } from "@tileconv/target";
import { cyclesPerWeightVector } from "./cost.js";
import { type HostSchedule, type HostStepChoices, threadsOf } from "./plan.js";
import { contiguousTerms, type HostProblem, type Step, stepOf, type Workload } from "./workload.js";

/** Memory serves four streams 1.5 times as fast as one, if each is a few pages long. */
const STREAMS = 4;
const MIN_STREAM_ELEMS = 4096;
/** The weights of one part of a sum fill half an L1 cache. More blocks than this gain nothing from parts. */
const PART_ELEMS = 4096;
const PART_BLOCKS = 4;
/** With few taps, and rows so long that the picture has probably left the cache, memory limits a depthwise layer. */
const FEW_TAPS = 9;
const LONG_ROW_ELEMS = 8192;
/** With this many calls to take over, a thread that has finished waits for a few per cent of a layer at most. */
const ENOUGH_CALLS = 16;
/** About 60 µs. A thread that takes over a piece must first fetch the whole step's input from another core. */
const MIN_PIECE_MACS = 3e6;
/** A row of Winograd's points needs only its own input, so it can be smaller. */
const MIN_ROW_MACS = 1.5e6;
/** Reading a weight from memory takes as long as this many multiply-adds with it. */
const MACS_PER_WEIGHT_READ = 12;

/** The innermost axis, whose windows share cache lines, unless another fills the blocks at least 5% better. */
function bestRowAxis(
  { target }: HostProblem,
  { block, vectorsAlong }: HostSchedule,
  { sizes, terms }: { sizes: readonly number[]; terms: number },
): number {
  const vectors = ceilDiv(block.channels, vectorsAlong === "inChannels" ? 1 : target.vectorLanes);
  // A weight gradient's innermost axis has only the taps of a kernel's row, too few to hide the reading of the weights.
  const isShort = vectorsAlong === "outChannels" && sizes[sizes.length - 1] < block.rows;
  const panel = {
    rows: block.rows,
    vectors,
    depth: 64,
    cyclesPerWeightVector: isShort ? cyclesPerWeightVector(target, terms * block.channels) : 0,
  };
  const cost = (count: number): number => hostRowsCycles({ ...panel, count }) / count;
  const isBetter = (size: number, best: number): boolean => size > 1 && (best === 1 || cost(size) < 0.95 * cost(best));
  return sizes.reduceRight((best, size, axis) => (isBetter(size, sizes[best]) ? axis : best), sizes.length - 1);
}

/** How a panel of `elems` weights is read, where the inputs of `runElems` in a row are evenly spaced. */
function weightOrder(elems: number, runElems = elems): HostStepChoices {
  return {
    weightStreams: runElems >= STREAMS * MIN_STREAM_ELEMS ? STREAMS : 1,
    sumParts: runElems === elems && elems > 1.5 * PART_ELEMS ? ceilDiv(elems, PART_ELEMS) : 1,
    partBlocks: PART_BLOCKS,
  };
}

/** The work of a step, in multiply-adds, for each term of its sums. */
function macsPerTerm({ patch }: Workload, { groups, outChannels, count }: Step): number {
  return groups * outChannels * Math.max(MACS_PER_WEIGHT_READ, count * patch.grids);
}

function directChoices(work: Workload, { block, partition, vectorsAlong }: HostSchedule, step: Step): HostStepChoices {
  const panelElems = step.windowTaps * step.inChannels * block.channels;
  const macs = macsPerTerm(work, step) * work.terms;
  const pieces = Math.floor(Math.min(ENOUGH_CALLS / step.trips, macs / MIN_PIECE_MACS));
  const order = vectorsAlong === "outChannels" && weightOrder(panelElems, contiguousTerms(work, step) * block.channels);
  return Object.assign(order || {}, { stepPieces: threadsOf(partition) > 1 ? Math.max(1, pieces) : 1 });
}

function winogradChoices(work: Workload, { block, partition }: HostSchedule, step: Step): HostStepChoices {
  const terms = work.inChannels * work.patch.segments;
  const [down, across] = work.field.slice(-2).map(({ points }) => points);
  const rowByRow = threadsOf(partition) > 1 && down > 1 && macsPerTerm(work, step) * terms * across >= MIN_ROW_MACS;
  return Object.assign(weightOrder(terms * block.channels), { rowByRow });
}

function depthwiseChoices(work: Workload, step: Step): HostStepChoices {
  // Positions a multiple of 512 bytes apart compete for a few sets of the L1 cache, which is several times slower.
  const spareChannels = work.groups % 128 === 0 ? 16 : 0;
  const { stride } = work.field[work.field.length - 1];
  const rowElems = step.positions[work.field.length] * stride * (work.groups + spareChannels);
  return { walk: step.windowTaps <= FEW_TAPS && rowElems >= LONG_ROW_ELEMS ? "rows" : "strips", spareChannels };
}

/** The planner's own choices for the largest step of a schedule. */
export function stepChoices(problem: HostProblem, work: Workload, schedule: HostSchedule): HostStepChoices {
  const step = stepOf(work, schedule);
  if (schedule.method === "depthwise") return depthwiseChoices(work, step);
  // With Winograd, the axis is for the direct kernel that redoes failed patches.
  const outputs = step.positions.map((size, axis) => (axis === 0 ? size : size * work.field[axis - 1].patch));
  const rowAxis = bestRowAxis(problem, schedule, { sizes: outputs, terms: step.inChannels * step.windowTaps });
  return { rowAxis, ...(schedule.method === "direct" ? directChoices : winogradChoices)(work, schedule, step) };
}

/** Changes of one choice that matter to a plan's largest step. The estimate does not tell them apart, but timing can. */
export function alternativeChoices(work: Workload, plan: HostSchedule): HostStepChoices[] {
  const { weightStreams = 1, sumParts = 1, walk, stepPieces = 1, rowByRow, spareChannels = 0 } = plan;
  const { count, trips } = stepOf(work, plan);
  const blocks = ceilDiv(count * work.patch.grids, plan.block.rows);
  const changes: (HostStepChoices | false)[] = [
    walk !== undefined && { walk: walk === "rows" ? "strips" : "rows" },
    weightStreams > 1 && blocks === 1 && { weightStreams: 1 },
    sumParts > 1 && blocks > 1 && blocks <= 2 * PART_BLOCKS && { partBlocks: blocks > PART_BLOCKS ? blocks : 1 },
    stepPieces > 1 && { stepPieces: 1 },
    rowByRow === true && trips === 1 && { rowByRow: false },
    spareChannels > 0 && { spareChannels: 0 },
  ];
  return changes.filter((change) => change !== false);
}
