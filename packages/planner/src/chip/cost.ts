import { cast, convReduce, reduceStagePlan } from "@tileconv/cost";
import { type ElementType, elementBytes, vectorWidth } from "@tileconv/target";
import { ceilDiv, product, roundUp } from "../integers.js";
import type { ChipPlanCost, Partition } from "../plan.js";
import type { Candidate } from "./candidates.js";
import type { TileShare } from "./method.js";
import { isFullyConnected } from "./problem.js";

/** What the busiest tile holds in one serial step, in elements. */
interface TileLoad {
  readonly share: TileShare;
  readonly inputs: number;
  readonly weights: number;
  readonly partials: number;
  /** The zeros that the method needs written out among its inputs and weights. */
  readonly zeros: number;
}

const SLIC_SCRATCH_BYTES = 200;

/** The largest part of an axis that is cut in whole grains. */
export function largestPart(size: number, grain: number, split: number): number {
  return Math.min(size, ceilDiv(ceilDiv(size, grain), split) * grain);
}

/** The length of dimension `d`, zeros included, that some outputs and kernel elements cover. */
function window({ params }: Candidate, d: number, outputs: number, kernel: number): number {
  return (outputs - 1) * params.output.stride[d] + (kernel - 1) * params.kernel.dilation[d] + 1;
}

/** The real inputs along dimension `d` that some outputs and kernel elements need. */
export function inputsNeeded(candidate: Candidate, d: number, outputs: number, kernel: number): number {
  const { params, outShape, inputSpan } = candidate;
  if (outputs === outShape[d] && kernel === params.kernelShape[d]) return inputSpan[d];
  return Math.min(inputSpan[d], ceilDiv(window(candidate, d, outputs, kernel), params.input.dilation[d]));
}

function tileLoad(candidate: Candidate, partition: Partition): TileLoad {
  const { params, padded, variant } = candidate;
  const { inChanSplit, outChanSplit } = partition;
  const groups = largestPart(padded.groups, partition.convGroupGrain, partition.convGroupSplit);
  const inChannels = largestPart(padded.inChannels, partition.inChanGrain, inChanSplit.serial * inChanSplit.parallel);
  const outChannels = largestPart(
    padded.outChannels,
    partition.outChanGrain,
    outChanSplit.serial * outChanSplit.parallel,
  );
  const batch = ceilDiv(params.batchSize, partition.batchSplit);
  const outShape: number[] = [];
  const kernelShape: number[] = [];
  let inputs = groups * inChannels * batch;
  let weights = groups * inChannels * outChannels;
  let writtenInputs = inputs;
  let writtenWeights = weights;
  for (let d = 0; d < candidate.outShape.length; d++) {
    const outputs = largestPart(candidate.outShape[d], partition.fieldGrain[d], partition.fieldSplit[d]);
    const kernel = ceilDiv(params.kernelShape[d], partition.kernelSplit[d]);
    const needed = inputsNeeded(candidate, d, outputs, kernel);
    const multiple = variant.kernelPadding?.[d] ?? 0;
    const writtenKernel = multiple > 0 ? roundUp(kernel, multiple) : kernel;
    outShape.push(outputs);
    kernelShape.push(kernel);
    inputs *= needed;
    weights *= kernel;
    writtenInputs *= multiple > 0 ? Math.max(needed, window(candidate, d, outputs, writtenKernel)) : needed;
    writtenWeights *= writtenKernel;
  }
  const convGroups = groups / variant.grouping.convGroupsPerGroup;
  const inGroups = inChannels / variant.grouping.inChansPerGroup;
  const outGroups = outChannels / variant.grouping.partialChansPerGroup;
  return {
    share: { convGroups, inGroups, outGroups, batch, outShape, kernelShape },
    inputs,
    weights,
    partials: groups * outChannels * batch * product(outShape),
    zeros: writtenInputs - inputs + writtenWeights - weights,
  };
}

function castCycles({ problem: { target } }: Candidate, elements: number, from: ElementType, to: ElementType): number {
  if (from === to) return 0;
  const partialsVectorWidth = vectorWidth(target, from);
  return cast({ elements, partialsVectorWidth, outputVectorWidth: vectorWidth(target, to), workers: target.workers });
}

function reductionCycles(candidate: Candidate, elements: number, depth: number, inChanSerialSplit: number): number {
  const { target, options } = candidate.problem;
  return convReduce({
    elements,
    depth,
    inChanSerialSplit,
    multiStage: options.enableMultiStageReduce,
    fastReduce: options.enableFastReduce,
    memoryElementBytes: target.memoryElementBytes,
    tileMemoryBytes: target.tileMemoryBytes,
    dataPathBits: target.dataPathBits,
    workers: target.workers,
    partialsType: candidate.types.sentType,
    outputType: inChanSerialSplit > 1 ? candidate.types.reduceType : candidate.params.outputType,
  });
}

/** The exchange into every stage of a reduction, for a tile that makes `partials` and ends with `outputs`. */
function partialsExchangeCycles(candidate: Candidate, partials: number, outputs: number, depth: number): number {
  const { target, options } = candidate.problem;
  const size = elementBytes(candidate.types.sentType);
  let cycles = ceilDiv(partials * size, target.exchangeBytesPerCycle);
  let rows = depth;
  let entering = outputs * depth;
  for (const rowsLeft of reduceStagePlan({ depth, multiStage: options.enableMultiStageReduce })) {
    const fanIn = ceilDiv(rows, rowsLeft);
    rows = ceilDiv(rows, fanIn);
    entering = ceilDiv(entering, fanIn);
    cycles += ceilDiv(entering * size, target.exchangeBytesPerCycle);
  }
  return cycles;
}

/** Neighbours that share a bus, and want the same input, receive it at a multiple of the rate. */
export function busSpeedUp({ problem: { target } }: Candidate, outChanSplit: number): number {
  return target.tilesPerExchangeBus > 1 && outChanSplit % target.tilesPerExchangeBus === 0 ? 2 : 1;
}

/** The cycles of moving the input and of moving the other tensors, and the bytes of the largest move. */
function rearrangementCost({ moves, problem: { target } }: Candidate, tiles: number) {
  const cost = { inputCycles: 0, otherCycles: 0, bytes: 0 };
  for (const move of moves) {
    const bytes = ceilDiv(move.bytes, tiles);
    const exchange = move.exchanged ? ceilDiv(bytes, target.exchangeBytesPerCycle) : 0;
    // A rate in thirds is inexact, and must not round a whole number of cycles up.
    const cycles = Math.ceil(bytes * move.copyCyclesPerByte - 1e-6) + exchange;
    if (move.tensor === "input") cost.inputCycles += cycles;
    else cost.otherCycles += cycles;
    cost.bytes = Math.max(cost.bytes, 2 * bytes);
  }
  return cost;
}

/** What a serial split adds, for a tile that ends each step with `outputs`. */
function serialCost(candidate: Candidate, { inChanSplit, outChanSplit }: Partition, tiles: number, outputs: number) {
  const steps = inChanSplit.serial * outChanSplit.serial;
  const cost = { beforeLoop: 0, slice: 0, update: 0, addInPlace: 0, outputCast: 0, bytes: 0 };
  if (steps === 1) return cost;
  const { params, padded, types, problem } = candidate;
  const copy = (elements: number, type: ElementType) =>
    ceilDiv(elements * elementBytes(type), problem.target.memcpyBytesPerCycle);
  const weights = ceilDiv(padded.elements.weights, tiles);
  cost.slice = copy(ceilDiv(weights, steps), params.inputType);
  if (inChanSplit.serial > 1) {
    cost.slice += copy(ceilDiv(padded.elements.input, tiles * steps), params.inputType);
    cost.addInPlace = copy(2 * outputs, types.reduceType);
    cost.outputCast = castCycles(candidate, outputs, types.reduceType, params.outputType);
    cost.bytes = outputs * elementBytes(types.reduceType);
  } else cost.update = copy(outputs, params.outputType);
  if (isFullyConnected(problem.options.phase) && !problem.joint) {
    const bytes = weights * elementBytes(params.inputType);
    cost.beforeLoop = ceilDiv(bytes, problem.target.exchangeBytesPerCycle) + weights;
    cost.bytes += bytes;
  }
  return cost;
}

/** The itemised cost of a candidate with its splits chosen. */
export function costOf(candidate: Candidate, partition: Partition, broadcastInputBeforeLoop: boolean): ChipPlanCost {
  const { params, types, variant } = candidate;
  const { inChanSplit, outChanSplit } = partition;
  const rate = candidate.problem.target.exchangeBytesPerCycle;
  const size = elementBytes(params.inputType);
  const rowSplit = partition.batchSplit * product(partition.fieldSplit);
  const depth = inChanSplit.parallel * product(partition.kernelSplit);
  const tiles = partition.convGroupSplit * rowSplit * depth * outChanSplit.parallel;
  const steps = inChanSplit.serial * outChanSplit.serial;

  const { share, inputs, weights, partials, zeros } = tileLoad(candidate, partition);
  const outputs = ceilDiv(partials, depth);
  const moved = rearrangementCost(candidate, tiles);
  const serial = serialCost(candidate, partition, tiles, outputs);
  // Of what several tiles need, each is taken to hold its even share already.
  const receivedInputs = inputs - Math.floor(inputs / outChanSplit.parallel);
  const inputExchange = ceilDiv(receivedInputs * size, rate * busSpeedUp(candidate, outChanSplit.parallel));
  const inputSteps = broadcastInputBeforeLoop ? 0 : steps;
  const castOperand = (elements: number) => castCycles(candidate, elements, params.inputType, types.tileInputType);
  const items = {
    beforeLoop: serial.beforeLoop + (broadcastInputBeforeLoop ? moved.inputCycles + inputExchange : 0),
    slice: steps * serial.slice,
    rearrangement: inputSteps * moved.inputCycles + steps * moved.otherCycles,
    inputExchange: inputSteps * inputExchange,
    weightsExchange: steps * ceilDiv((weights - Math.floor(weights / rowSplit)) * size, rate),
    partialsExchange: steps * partialsExchangeCycles(candidate, partials, outputs, depth),
    tilePadding: steps * ceilDiv(zeros * size, rate),
    inputCast: steps * (castOperand(inputs) + castOperand(weights)),
    partialCalculation: steps * variant.cycles(share),
    reduction: steps * reductionCycles(candidate, outputs, depth, inChanSplit.serial),
    update: steps * serial.update,
    addInPlace: steps * serial.addInPlace,
    outputCast: serial.outputCast,
  };

  const partialBytes = partials * elementBytes(types.partialsType);
  const scratch = variant.method === "slic" ? ceilDiv(partialBytes, share.convGroups) + SLIC_SCRATCH_BYTES : 0;
  const keptBytes = broadcastInputBeforeLoop ? inputs * size : 0;
  const bytes = {
    rearrangement: moved.bytes,
    convolution: (zeros + inputs + weights) * size - keptBytes + partialBytes + scratch,
    reduction: depth > 1 ? outputs * depth * elementBytes(types.sentType) : 0,
    acrossSteps: keptBytes + serial.bytes,
  };
  const exchange = items.inputExchange + items.weightsExchange + items.partialsExchange + items.tilePadding;
  const compute = items.inputCast + items.partialCalculation + items.reduction + items.outputCast;
  const copies = items.beforeLoop + items.slice + items.rearrangement + items.update + items.addInPlace;
  return {
    cycles: exchange + compute + copies,
    tempBytes: Math.max(bytes.rearrangement, bytes.convolution, bytes.reduction) + bytes.acrossSteps,
    cycleItems: items,
    byteItems: bytes,
  };
}
