import { ceilDiv, indices, product } from "../integers.js";
import { type FullConvParams, outputShape } from "../params.js";
import type { Partition, Placement } from "../plan.js";
import type { ConvSlice, IndexRange } from "./sub-convolution.js";

/** Which part of each axis a tile has. */
export interface PartIndex {
  readonly group: number;
  readonly batch: number;
  readonly field: readonly number[];
  readonly outChannel: number;
  readonly inChannel: number;
  readonly kernel: readonly number[];
}

/** The tiles that a partition uses. */
export function tilesUsed(partition: Partition): number {
  const { convGroupSplit, batchSplit, fieldSplit, kernelSplit, inChanSplit, outChanSplit } = partition;
  return product([
    convGroupSplit,
    batchSplit,
    ...fieldSplit,
    ...kernelSplit,
    inChanSplit.parallel,
    outChanSplit.parallel,
  ]);
}

/**
 * What one step of a serial split computes. Step i takes the channels from i times this many; those past the end
 * of the whole are zeros.
 */
export function serialStepParams(params: FullConvParams, partition: Partition): FullConvParams {
  const share = (channels: number, grain: number, steps: number) =>
    steps === 1 ? channels : ceilDiv(ceilDiv(channels, grain), steps) * grain;
  return {
    ...params,
    inChannels: share(params.inChannels, partition.inChanGrain, partition.inChanSplit.serial),
    outChannels: share(params.outChannels, partition.outChanGrain, partition.outChanSplit.serial),
  };
}

/** Cuts an axis in whole grains. The last parts take the spare ones. */
function cut(size: number, split: number, grain = 1): IndexRange[] {
  const grains = Math.max(1, ceilDiv(size, grain));
  const begin = (j: number) =>
    Math.min(size, grain * (j * Math.floor(grains / split) + Math.max(0, j - split + (grains % split))));
  return indices(split).map((j) => [begin(j), begin(j + 1)]);
}

function* everyIndex(splits: readonly number[]): Generator<number[]> {
  if (splits.length === 0) yield [];
  else
    for (const outer of everyIndex(splits.slice(0, -1)))
      for (const i of indices(splits.at(-1) ?? 0)) yield [...outer, i];
}

/** Each tile's part of the work. With a serial split, `params` are those of one step. */
export function* iteratePartitionParallel(
  params: FullConvParams,
  partition: Partition,
): Generator<{ index: PartIndex; slice: ConvSlice }> {
  const groups = cut(params.groups, partition.convGroupSplit, partition.convGroupGrain);
  const batches = cut(params.batchSize, partition.batchSplit);
  const inChannels = cut(params.inChannels, partition.inChanSplit.parallel, partition.inChanGrain);
  const outChannels = cut(params.outChannels, partition.outChanSplit.parallel, partition.outChanGrain);
  const kernels = params.kernelShape.map((size, d) => cut(size, partition.kernelSplit[d]));
  const fields = outputShape(params).map((size, d) => cut(size, partition.fieldSplit[d], partition.fieldGrain[d]));
  const splits = [groups, batches, inChannels, ...kernels, outChannels, ...fields].map((parts) => parts.length);
  for (const [group, batch, inChannel, ...rest] of everyIndex(splits)) {
    const [kernel, outChannel, field] = [
      rest.slice(0, kernels.length),
      rest[kernels.length],
      rest.slice(kernels.length + 1),
    ];
    yield {
      index: { group, batch, field, outChannel, inChannel, kernel },
      slice: {
        groups: groups[group],
        batch: batches[batch],
        field: field.map((part, d) => fields[d][part]),
        outChannels: outChannels[outChannel],
        inChannels: inChannels[inChannel],
        kernel: kernel.map((part, d) => kernels[d][part]),
      },
    };
  }
}

/** The tile, of `tiles`, that computes a part. */
export function tileOfPart(
  index: PartIndex,
  plan: Placement & { readonly partition: Partition },
  tiles: number,
): number {
  const { partition } = plan;
  const summed = [
    [index.inChannel, partition.inChanSplit.parallel],
    ...index.kernel.map((part, d) => [part, partition.kernelSplit[d]]),
  ];
  const rows = [[index.batch, partition.batchSplit], ...index.field.map((part, d) => [part, partition.fieldSplit[d]])];
  const columns = [[index.outChannel, partition.outChanSplit.parallel]];
  const digits = {
    standard: [summed, rows, columns],
    "joint-backward": [rows, summed, columns],
    "joint-weight-update": [columns, rows, summed],
  }[plan.tileOrder];
  const number = digits.flat().reduce((high, [digit, radix]) => high * radix + digit, index.group);
  const tile = (number + plan.startTile) % tiles;
  return plan.ascending ? tile : tiles - 1 - tile;
}
