// bounds.ts holds lower bounds on these estimates, and must follow any change that can lower one.
import { hostRowsCycles, hostStepCycles } from "@tileconv/codelets";
import { ceilDiv, type HostTarget, product } from "@tileconv/target";
import { type HostPlanCost, type HostSchedule, type HostSplits, threadsOf } from "./plan.js";
import { contiguousTerms, type HostProblem, type Step, stepOf, type Workload } from "./workload.js";

// Rates for one core, measured on Zen 3 and Zen 5 with these kernels. Only their ratios to the arithmetic matter.
const MEMORY_BYTES_PER_CYCLE = 5;
const SHARED_CACHE_OVER_MEMORY = 2.8;
const L2_BYTES_PER_CYCLE = 28;
/** Cores share the path to memory. Two were seen to stream at a target's `memoryBytesPerCycle`; more divide that. */
const CORES_AT_FULL_RATE = 2;
/** Arithmetic and memory traffic overlap imperfectly: this share of the shorter is added to the longer. */
export const EXPOSED = 0.3;
/** The same for weights, where kernels prefetch them. */
const EXPOSED_PREFETCHED = 0.15;
// Without prefetch instructions there is only the hardware's prefetcher. These three were measured on WebAssembly.
/** The more rows a block has, the fewer lines of weights are in flight. From this many, no wait is hidden. */
const UNPREFETCHED_EXPOSED_ROWS = 5;
/** The hardware follows a stream of weights from the shared cache, which leaves this share of its time. */
const UNPREFETCHED_STREAM_SHARE = 0.25;
/** It cannot follow Winograd's scratch, which has a stream for each point, so a miss there costs this many times more. */
const UNPREFETCHED_SCRATCH_PENALTY = 4;
/** The share of the last-level cache that one core can count on. */
const USABLE_SHARED_CACHE = 0.125;
/** The share of the L2 cache that a working set can count on. */
const USABLE_CACHE = 0.75;
const CALL_CYCLES = 400;
/** Waking another core and reading what it wrote. */
export const HANDOVER_CYCLES = 2500;
/** For a vector that goes through one pass of a transform: a load, a store and its share of the arithmetic. */
const TRANSFORM_CYCLES = 1.9;
/** The check adds up each position's channels, and then each window's positions. */
const CHECK_CYCLES_PER_VECTOR = 1.5;
const CHECK_CYCLES_PER_POSITION = 6;
/** Weights that change are packed for the direct method too, and measured for the check. */
const MEASURE_CYCLES_PER_VECTOR = 12;
const REDUCE_LANES_CYCLES = 5;
const PACK_CYCLES_PER_ELEM = 0.7;

/** The rate of reading from another core's cache. Arithmetic hides none of it. */
export const CROSS_CORE_BYTES_PER_CYCLE = 8;

/** Sums of `depth` terms for `count` rows of `channels` channels, in blocks of at most `rows` by `blockChannels`. */
export function matrixCycles(
  shape: Record<"count" | "channels" | "depth" | "rows" | "blockChannels" | "lanes" | "cyclesPerWeightVector", number>,
): number {
  const { count, channels, depth, rows, blockChannels, lanes } = shape;
  const rest = channels % blockChannels;
  const panel = {
    count,
    rows,
    vectors: Math.ceil(blockChannels / lanes),
    depth,
    cyclesPerWeightVector: shape.cyclesPerWeightVector,
  };
  const cycles = channels > rest ? ((channels - rest) / blockChannels) * hostRowsCycles(panel) : 0;
  panel.vectors = Math.ceil(rest / lanes);
  return rest > 0 ? cycles + hostRowsCycles(panel) : cycles;
}

/** A depthwise kernel's cycles for `height` outputs of `groups` groups. Each sum has `depth` terms, `across` to a row. */
export function depthwiseCycles(
  { field }: Workload,
  shape: Record<"height" | "groups" | "depth" | "across" | "blockChannels" | "lanes", number>,
): number {
  const { height, groups, depth, across, blockChannels, lanes } = shape;
  const { stride, dilation } = field[field.length - 1];
  const inputs = Math.min(height * across, (height - 1) * stride + (across - 1) * dilation + 1);
  const blockCycles = (vectors: number): number => {
    const kernelRow =
      across * hostStepCycles({ sums: height * vectors, loads: (vectors * (inputs + across)) / across });
    return (depth / across) * kernelRow + 1.5 * height * vectors + 4;
  };
  const rest = groups % blockChannels;
  const whole = Math.floor(groups / blockChannels) * blockCycles(Math.ceil(blockChannels / lanes));
  return rest > 0 ? whole + blockCycles(Math.ceil(rest / lanes)) : whole;
}

/** A block of `height` by `width` sums, each along `steps` vectors of inputs. */
export function dotCycles({ height, width, steps }: Record<"height" | "width" | "steps", number>): number {
  const sums = height * width;
  return steps * hostStepCycles({ sums, loads: height + width }) + REDUCE_LANES_CYCLES * sums + 14;
}

/** A panel of weights that overflows the L1 cache is read from L2 by every block. A block of few rows then waits for it. */
export function cyclesPerWeightVector(target: HostTarget, panelElems: number): number {
  const { vectorLanes, nearCacheBytes, cyclesPerVector = 1 } = target;
  return 4 * panelElems > USABLE_CACHE * nearCacheBytes ? (4 * vectorLanes) / L2_BYTES_PER_CYCLE / cyclesPerVector : 0;
}

function productCycles(
  work: Workload,
  { block, method, vectorsAlong, rowAxis }: HostSchedule,
  step: Step,
  target: HostTarget,
): number {
  const lanes = target.vectorLanes;
  const { count, groups, outChannels: channels, positions } = step;
  const { rows, channels: blockChannels } = block;
  const depth = step.inChannels * step.windowTaps;
  const matrix = { count, channels, depth, rows, blockChannels, lanes, cyclesPerWeightVector: 0 };
  if (method === "winograd") {
    matrix.count *= work.patch.grids;
    matrix.depth = step.inChannels * work.patch.segments;
    return work.patch.points * groups * matrixCycles(matrix);
  }
  const pinned = method === "direct" && rowAxis !== undefined && positions[rowAxis] > 1;
  let axis = pinned ? rowAxis : positions.length - 1;
  while (axis > 0 && positions[axis] === 1) axis--;
  const row = positions[axis];
  const height = row / Math.ceil(row / rows);
  if (method === "depthwise") {
    const across = step.taps[step.taps.length - 1];
    return (count / height) * depthwiseCycles(work, { height, groups, depth, across, blockChannels, lanes });
  }
  if (vectorsAlong === "inChannels") {
    const run = contiguousTerms(work, step);
    const steps = (depth / run) * (ceilDiv(run, lanes) + (run % lanes > 0 ? 0.5 : 0));
    const width = channels / ceilDiv(channels, blockChannels);
    return (groups * channels * count * dotCycles({ height, width, steps })) / (height * width);
  }
  matrix.cyclesPerWeightVector = cyclesPerWeightVector(target, depth * blockChannels);
  matrix.count = row;
  let least = (count / row) * matrixCycles(matrix);
  while (!pinned && --axis >= 0) {
    if (positions[axis] === 1 || positions[axis] === row) continue;
    matrix.count = positions[axis];
    least = Math.min(least, (count / matrix.count) * matrixCycles(matrix));
  }
  return groups * least;
}

/** The bytes that one step reads and writes. */
function bytesOf({ field, patch }: Workload, step: Step, winograd: boolean) {
  let inputs = step.positions[0];
  for (let d = 0; d < field.length; d++) {
    const outputs = step.positions[d + 1] * field[d].patch;
    const taps = step.taps[d];
    inputs *= Math.min(outputs * taps, (outputs - 1) * field[d].stride + (taps - 1) * field[d].dilation + 1);
  }
  const { points, grids, segments } = patch;
  const { inChannels, outChannels, count } = step;
  const perChannel = 4 * step.groups;
  return {
    input: perChannel * inChannels * inputs,
    output: perChannel * outChannels * count * patch.outputs * grids,
    weights: perChannel * inChannels * outChannels * (winograd ? points * segments : step.windowTaps),
    scratch: winograd ? perChannel * Math.max(inChannels * segments, outChannels) * (points + 1) * count * grids : 0,
  };
}

export function transformCycles(
  work: Workload,
  { groups, outChannels, count }: Pick<Step, "groups" | "outChannels" | "count">,
  lanes: number,
): number {
  const { points, outputs, grids, segments, passes } = work.patch;
  const forward = segments * channelVectors(groups, work.inChannels, lanes, segments === 1) * Math.max(1, passes);
  const inverse =
    channelVectors(groups, outChannels, lanes, outChannels === work.outChannels) *
    (points + (passes > 1 ? Math.sqrt(points * outputs) : 0));
  return TRANSFORM_CYCLES * count * grids * (forward * points + inverse);
}

/** Where a step has all of each group's channels, the groups are `joined` and transformed as one run of channels. */
function channelVectors(groups: number, channels: number, lanes: number, joined: boolean): number {
  return joined && channels > 1 ? Math.ceil((groups * channels) / lanes) : groups * Math.ceil(channels / lanes);
}

/** What the check spends on each position of the input. */
export function checkCyclesPerInput(inChannels: number, lanes: number): number {
  return (inChannels / lanes) * CHECK_CYCLES_PER_VECTOR + (inChannels > 1 ? CHECK_CYCLES_PER_POSITION : 1);
}

/** The check of a step's patches, which goes over all the input between the first that they read and the last. */
function checkCycles({ field }: Workload, step: Step, lanes: number): number {
  let inputs = 1;
  let windowVectors = 1;
  let taps = 0;
  for (let d = 0; d < field.length; d++) {
    const outputs = step.positions[d + 1] * field[d].patch;
    const extent = (outputs - 1) * field[d].stride + (step.taps[d] - 1) * field[d].dilation + 1;
    inputs *= extent;
    // Windows are summed for each row of outputs, along the whole row of inputs.
    windowVectors *= d < field.length - 1 ? outputs : Math.ceil(extent / lanes);
    taps += step.taps[d];
  }
  return (
    step.groups * step.positions[0] * (inputs * checkCyclesPerInput(step.inChannels, lanes) + windowVectors * taps)
  );
}

/** The cycles that `traffic` adds to `work` when they overlap, but for `share` of the shorter. */
function exposed(work: number, traffic: number, share: number): number {
  return Math.max(0, traffic - work) + share * Math.min(work, traffic);
}

/** The share of a working set that has left a cache by the time it is used again. */
function missed(bytes: number, cacheBytes: number): number {
  return bytes <= cacheBytes ? 0 : Math.min(1, (bytes / cacheBytes - 1) * 1.5);
}

/** The bytes in a cycle that one core gets from memory while the others read too. */
export function memoryRate({ memoryBytesPerCycle: alone = MEMORY_BYTES_PER_CYCLE, tiles }: HostTarget): number {
  return Math.min(alone, Math.max(MEMORY_BYTES_PER_CYCLE, (CORES_AT_FULL_RATE * alone) / tiles));
}

/** How long a working set takes to read, as a share of its time from memory. `nearShare` scales its time from cache. */
export function readShare(target: HostTarget, bytes: number, nearShare = 1): number {
  const far = missed(bytes, USABLE_SHARED_CACHE * target.sharedCacheBytes);
  return far + (nearShare * (1 - far)) / SHARED_CACHE_OVER_MEMORY;
}

/** The share of the wait for weights that the arithmetic of a block of `rows` rows does not hide. */
export function exposedWeights({ prefetches }: HostTarget, rows: number): number {
  return prefetches ? EXPOSED_PREFETCHED : Math.min(1, (rows + 1) / (UNPREFETCHED_EXPOSED_ROWS + 1));
}

/** The waiting for caches in all the steps that go over one set of weights. */
function memoryCycles(
  { target }: HostProblem,
  { block, partition }: HostSchedule,
  step: Step,
  bytes: ReturnType<typeof bytesOf>,
  { products, transforms, threads }: { products: number; transforms: number; threads: number },
): number {
  const { input, output, weights, scratch } = bytes;
  const rate = memoryRate(target);
  const cache = USABLE_CACHE * target.tileMemoryBytes;
  const panels = Math.ceil(step.outChannels / block.channels);
  const panelBytes = weights / step.groups / panels;
  const rereads =
    transforms > 0
      ? 3 *
        (target.prefetches ? 1 : UNPREFETCHED_SCRATCH_PENALTY) *
        scratch *
        missed(scratch + Math.min(weights, scratch) / 2, cache)
      : (panels - 1) * input * missed(input / step.groups + panelBytes, cache) +
        (Math.ceil(step.count / block.rows) - 1) * weights * missed(1.5 * panelBytes, cache);
  const pictureBytes = (input + output) * step.sweeps * threads;
  const data =
    (input + output) * (readShare(target, pictureBytes / 2) / rate) +
    (rereads > 0 ? rereads * (readShare(target, scratch || input) / rate) : 0);
  // Transforms are mostly loads and stores, so no waiting for data overlaps with them.
  const forData = transforms > 0 ? data : exposed(products, data, EXPOSED);
  const weightsShare = exposedWeights(target, block.rows);
  // In a network each layer's weights come from memory once a run, and from a cache after that.
  const first = exposed(products, weights / rate, weightsShare) + forData;
  const evicted = missed(weights + input + output + scratch, cache);
  if (evicted === 0) return first + (step.sweeps - 1) * forData;
  const allWeights = weights * partition.groups * partition.outChannels;
  const nearShare = target.prefetches ? 1 : UNPREFETCHED_STREAM_SHARE;
  const again = evicted * weights * (readShare(target, allWeights / 2, nearShare) / rate);
  return first + (step.sweeps - 1) * (exposed(products, again, weightsShare) + forData);
}

/** The share of a thread's data that is in other cores' caches, given that neighbouring layers are split by rows. */
export function crossCoreShare({ field }: Workload, partition: HostSplits, threads: number): number {
  let first = 0;
  while (first < field.length && field[first].patches * field[first].patch === 1) first++;
  return 1 - (partition.batch * (first < field.length ? partition.field[first] : 1)) / threads;
}

/** The cycles of the calls that make one step. */
export function callCycles({ checked }: HostProblem, method: HostSchedule["method"]): number {
  return CALL_CYCLES * (method !== "winograd" ? 1 : checked ? 4 : 3);
}

/** The estimate of a schedule, item by item. */
export function costHostSchedule(problem: HostProblem, work: Workload, schedule: HostSchedule): HostPlanCost {
  const { method, partition, serial } = schedule;
  const lanes = problem.target.vectorLanes;
  const step = stepOf(work, schedule);
  const winograd = method === "winograd";
  const bytes = bytesOf(work, step, winograd);
  const pace = problem.target.cyclesPerVector ?? 1;
  const products = pace * productCycles(work, schedule, step, problem.target);
  const checked = winograd && problem.checked;
  const transforms = winograd
    ? pace * (transformCycles(work, step, lanes) + (checked ? checkCycles(work, step, lanes) : 0))
    : 0;
  const threads = threadsOf(partition);
  const sets = work.phases * step.sets;
  const steps = sets * step.sweeps;
  const packedElems = problem.constantWeights
    ? 0
    : (sets * bytes.weights * partition.groups * partition.outChannels) / 4 / threads;
  const { points, segments } = work.patch;
  const measuredElems = checked ? (packedElems * step.windowTaps) / (points * segments) : 0;
  // What does not fit the L2 cache is fetched to be written, and written back. Measured weights are read twice more.
  const preparedBytes = 4 * (packedElems + measuredElems);
  const preparing =
    (missed(preparedBytes, USABLE_CACHE * problem.target.tileMemoryBytes) *
      8 *
      (packedElems + 2 * measuredElems) *
      readShare(problem.target, preparedBytes)) /
    memoryRate(problem.target);
  const repeatedElems = method === "depthwise" && problem.params.outChannels > 1 ? (steps * bytes.input) / 4 : 0;
  const crossing =
    (crossCoreShare(work, partition, threads) * (bytes.input + bytes.output)) / CROSS_CORE_BYTES_PER_CYCLE;
  const cycleItems = {
    products: Math.round(steps * products),
    transforms: Math.round(
      steps * transforms +
        PACK_CYCLES_PER_ELEM * (packedElems + repeatedElems) +
        (MEASURE_CYCLES_PER_VECTOR * measuredElems) / lanes,
    ),
    memory: Math.round(
      sets * memoryCycles(problem, schedule, step, bytes, { products, transforms, threads }) +
        steps * crossing +
        preparing,
    ),
    overhead: Math.round(steps * callCycles(problem, method) + HANDOVER_CYCLES * Math.log2(threads)),
  };
  const summedInSteps = serial.inChannels * product(serial.kernel) > 1;
  return {
    cycles: cycleItems.products + cycleItems.transforms + cycleItems.memory + cycleItems.overhead,
    tempBytes: bytes.scratch + (summedInSteps ? bytes.output : 0),
    cycleItems,
  };
}
