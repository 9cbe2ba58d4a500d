import { rowsCycles, stepCycles } from "@tileconv/codelets";
import { ceilDiv, product } from "../integers.js";
import type { HostPlanCost, HostSchedule } from "./plan.js";
import type { HostProblem, Workload } from "./workload.js";

// Rates for one core, measured on a Zen 3 with these kernels. Only their ratios to the arithmetic matter.
const SHARED_CACHE_BYTES_PER_CYCLE = 14;
const MEMORY_BYTES_PER_CYCLE = 5;
/** The share of the shorter of arithmetic and traffic that the longer does not hide. */
const EXPOSED = 0.3;
/** The share of the L2 cache that a working set can count on. */
const USABLE_CACHE = 0.75;
const CALL_CYCLES = 400;
/** Signalling another core and pulling its lines across. */
const HANDOVER_CYCLES = 2500;
/** For a vector that goes through one pass of a transform: a load, a store and its share of the arithmetic. */
const TRANSFORM_CYCLES = 1.9;
const REDUCE_LANES_CYCLES = 5;
const PACK_CYCLES_PER_ELEM = 0.7;

/** One step of the busiest thread. */
interface Step {
  readonly groups: number;
  readonly inChannels: number;
  readonly outChannels: number;
  /** Patches, or outputs, along the batch and each dimension. */
  readonly positions: readonly number[];
  readonly taps: readonly number[];
  /** How many steps go over the same weights, and how many sets of weights there are. */
  readonly sweeps: number;
  readonly sets: number;
}

function stepOf(work: Workload, { partition, serial, block, method }: HostSchedule): Step {
  const cut = (size: number, grain: number, parallel: number, steps: number): { size: number; steps: number } => {
    const share = ceilDiv(ceilDiv(size, grain), parallel);
    const grains = ceilDiv(share, steps);
    const most = Math.min(size, grains * grain);
    return { size: most, steps: Math.min(size, share * grain) / most };
  };
  const groups = cut(work.groups, method === "depthwise" ? block.channels : 1, partition.groups, serial.groups);
  const outChannels = cut(work.outChannels, block.channels, partition.outChannels, serial.outChannels);
  const inChannels = cut(work.inChannels, 1, 1, serial.inChannels);
  const taps = work.field.map((dimension, d) => cut(dimension.taps, 1, 1, serial.kernel[d]));
  const positions = [
    cut(work.batch, 1, partition.batch, serial.batch),
    ...work.field.map(({ patches }, d) => cut(patches, 1, partition.field[d], serial.field[d])),
  ];
  return {
    groups: groups.size,
    inChannels: inChannels.size,
    outChannels: outChannels.size,
    positions: positions.map(({ size }) => size),
    taps: taps.map(({ size }) => size),
    sweeps: product(positions.map(({ steps }) => steps)),
    sets: product([groups, outChannels, inChannels, ...taps].map(({ steps }) => steps)),
  };
}

/** The cycles of `cost` over `total` channels in blocks of `size`, given the vectors of a block. */
function overChannels(total: number, size: number, lanes: number, cost: (vectors: number) => number): number {
  const rest = total % size;
  return Math.floor(total / size) * cost(ceilDiv(size, lanes)) + (rest > 0 ? cost(ceilDiv(rest, lanes)) : 0);
}

function productCycles(
  work: Workload,
  { block, method, vectorsAlong }: HostSchedule,
  step: Step,
  lanes: number,
): number {
  const count = product(step.positions);
  const depth = step.inChannels * product(step.taps);
  const { rows } = block;
  if (method === "winograd") {
    const points = product(work.field.map(({ patch, taps }) => patch + taps - 1));
    const matrix = (vectors: number): number => rowsCycles({ count, rows, vectors, depth: step.inChannels });
    return points * step.groups * overChannels(step.outChannels, block.channels, lanes, matrix);
  }
  const row = step.positions.findLast((size) => size > 1) ?? 1;
  const height = row / ceilDiv(row, rows);
  const across = step.taps[step.taps.length - 1];
  const { stride, dilation } = work.field[work.field.length - 1];
  if (method === "depthwise") {
    const inputs = Math.min(height * across, ((height - 1) * stride) / (dilation > 1 ? 1 / across : 1) + across);
    const kernelRow = (vectors: number): number =>
      across * stepCycles({ sums: height * vectors, loads: (vectors * (inputs + across)) / across });
    const blockCycles = (vectors: number): number => (depth / across) * kernelRow(vectors) + 1.5 * height * vectors + 4;
    return (count / height) * overChannels(step.groups, block.channels, lanes, blockCycles);
  }
  if (vectorsAlong === "inChannels") {
    const run = step.inChannels * (work.groups === 1 && dilation === 1 ? across : 1);
    const steps = (depth / run) * (ceilDiv(run, lanes) + (run % lanes > 0 ? 0.5 : 0));
    const width = step.outChannels / ceilDiv(step.outChannels, block.channels);
    const sums = height * width;
    const blockCycles = steps * stepCycles({ sums, loads: height + width }) + REDUCE_LANES_CYCLES * sums + 14;
    return (step.groups * step.outChannels * count * blockCycles) / sums;
  }
  const along = (size: number): number =>
    (count / size) *
    overChannels(step.outChannels, block.channels, lanes, (vectors) =>
      rowsCycles({ count: size, rows, vectors, depth }),
    );
  return step.groups * Math.min(...step.positions.map(along));
}

/** The estimate of a schedule, item by item. */
export function costHostSchedule(problem: HostProblem, work: Workload, schedule: HostSchedule): HostPlanCost {
  const { target, constantWeights } = problem;
  const { method, block, partition, serial } = schedule;
  const lanes = target.vectorLanes;
  const step = stepOf(work, schedule);
  const winograd = method === "winograd";
  const count = product(step.positions);
  const points = product(work.field.map(({ patch }, d) => patch + step.taps[d] - 1));
  const patchOutputs = product(work.field.map(({ patch }) => patch));
  const covered = work.field.map(({ patch, stride, dilation }, d) => {
    const outputs = step.positions[d + 1] * patch;
    return Math.min(outputs * step.taps[d], (outputs - 1) * stride + (step.taps[d] - 1) * dilation + 1);
  });

  const inputBytes = 4 * step.positions[0] * product(covered) * step.groups * step.inChannels;
  const outputBytes = 4 * count * patchOutputs * step.groups * step.outChannels;
  const weightBytes = 4 * points * step.groups * step.inChannels * step.outChannels;
  const scratchBytes = winograd
    ? 4 * (points + 1) * count * step.groups * Math.max(step.inChannels, step.outChannels)
    : 0;
  const cache = USABLE_CACHE * target.tileMemoryBytes;
  /** The share of a working set that has left the cache by the time it is used again. */
  const missed = (bytes: number): number => Math.min(1, Math.max(0, bytes / cache - 1) * 1.5);

  const products = productCycles(work, schedule, step, lanes);
  const [inVectors, outVectors] = [step.inChannels, step.outChannels].map((n) => ceilDiv(step.groups * n, lanes));
  const passes = inVectors * 2 * points + outVectors * (points + Math.sqrt(points * patchOutputs));
  const transforms = winograd ? TRANSFORM_CYCLES * count * passes : 0;

  const panels = ceilDiv(step.outChannels, block.channels);
  const panelBytes = weightBytes / step.groups / panels;
  const rereadBytes = winograd
    ? 3 * scratchBytes * missed(scratchBytes + Math.min(weightBytes, scratchBytes) / 2)
    : (panels - 1) * inputBytes * missed(inputBytes / step.groups + panelBytes) +
      (ceilDiv(count, block.rows) - 1) * weightBytes * missed(1.5 * panelBytes);
  const dataCycles = (inputBytes + outputBytes + rereadBytes) / SHARED_CACHE_BYTES_PER_CYCLE;
  // In a network each layer's weights come from memory once a run, and from a cache after that.
  const allWeightBytes = weightBytes * step.sets;
  const threads = product([partition.groups, partition.batch, ...partition.field, partition.outChannels]);
  const farBytes = allWeightBytes * partition.groups * partition.outChannels;
  const laterRate = farBytes > target.sharedCacheBytes / 2 ? MEMORY_BYTES_PER_CYCLE : SHARED_CACHE_BYTES_PER_CYCLE;
  const laterCycles = (weightBytes * missed(allWeightBytes + inputBytes + outputBytes + scratchBytes)) / laterRate;
  const exposed = (work: number, traffic: number): number =>
    Math.max(0, traffic - work) + EXPOSED * Math.min(work, traffic);
  const waiting = (weightCycles: number): number =>
    winograd
      ? exposed(products, weightCycles) + exposed(transforms, dataCycles)
      : exposed(products, weightCycles + dataCycles);
  const memory = waiting(weightBytes / MEMORY_BYTES_PER_CYCLE) + (step.sweeps - 1) * waiting(laterCycles);

  const steps = work.phases * step.sets * step.sweeps;
  const packing = constantWeights ? 0 : (work.phases * PACK_CYCLES_PER_ELEM * farBytes) / 4 / threads;
  const cycleItems = {
    products: Math.round(steps * products),
    transforms: Math.round(steps * transforms + packing),
    memory: Math.round(work.phases * step.sets * memory),
    overhead: Math.round(steps * CALL_CYCLES * (winograd ? 3 : 1) + HANDOVER_CYCLES * Math.log2(threads)),
  };
  const summedInSteps = serial.inChannels * product(serial.kernel) > 1;
  return {
    cycles: cycleItems.products + cycleItems.transforms + cycleItems.memory + cycleItems.overhead,
    tempBytes: scratchBytes + (summedInSteps ? outputBytes : 0),
    cycleItems,
  };
}
