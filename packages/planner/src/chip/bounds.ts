import { elementBytes, vectorWidth } from "@tileconv/target";
import { ceilDiv, product } from "../integers.js";
import type { Candidate } from "./candidates.js";
import type { CycleFloor } from "./methods/variant.js";
import type { SerialSplit } from "./split-choices.js";

/** The least that a reduction vertex, or a cast, costs a worker to start. */
const LEAST_REDUCE_ENTRY = 20;

/**
 * Lower bounds on the cost of a candidate whose kernel split is chosen, as rates per unit of a tile's share.
 *
 * A *row* is one output position of one batch element. `set` fixes the serial split and the tile's share of the groups
 * and input channels. With y output channels, x rows and i input positions on a tile, a plan of T tiles takes at least
 *
 *     fixed + spread / T + y · (perChannel + x · perPartial)
 *       + i · perInput · (1 − 1 / output split) / bus speed-up + y · perWeight · (1 − 1 / row split)
 *
 * cycles, and at least max(movedBytes / T, i · inputBytes + y · weightBytes + x · y · partialBytes) bytes.
 */
export class Bounds {
  fixed = 0;
  spread = 0;
  perChannel = 0;
  perPartial = 0;
  perInput = 0;
  perWeight = 0;
  inputBytes = 0;
  weightBytes = 0;
  partialBytes = 0;
  readonly movedBytes: number;
  /** The tile's share of the kernel. */
  readonly kernelShape: readonly number[];
  readonly #candidate: Candidate;
  readonly #floor: CycleFloor;
  readonly #kernelSize: number;
  readonly #operandSize: number;
  readonly #partialSize: number;
  readonly #sendPerPartial: number;
  readonly #reducePerPartial: number;
  readonly #castPerPartial: number;
  readonly #moveInput: number = 0;
  readonly #moveOthers: number = 0;

  constructor(candidate: Candidate, kernelSplit: readonly number[]) {
    const { params, types, variant, moves } = candidate;
    const { target, options } = candidate.problem;
    this.#candidate = candidate;
    this.kernelShape = params.kernelShape.map((size, d) => ceilDiv(size, kernelSplit[d]));
    this.#kernelSize = product(this.kernelShape);
    this.#floor = variant.floor(this.kernelShape);
    this.#operandSize = elementBytes(params.inputType);
    this.#partialSize = elementBytes(types.partialsType);
    this.#sendPerPartial = elementBytes(types.sentType) / target.exchangeBytesPerCycle;
    // A reduction's accumulators hold 16 bytes, which take two loads to fill or, at best, one.
    const loads = options.enableFastReduce || target.dataPathBits > 64 ? 1 : 2;
    this.#reducePerPartial = (loads * elementBytes(types.sentType)) / 16;
    this.#castPerPartial = types.sentType === params.outputType ? 0 : 1 / vectorWidth(target, "float");
    this.movedBytes = 0;
    for (const { tensor, bytes, copyCyclesPerByte, exchanged } of moves) {
      const cycles = bytes * (copyCyclesPerByte + (exchanged ? 1 / target.exchangeBytesPerCycle : 0));
      if (tensor === "input") this.#moveInput += cycles;
      else this.#moveOthers += cycles;
      this.movedBytes = Math.max(this.movedBytes, 2 * bytes);
    }
  }

  /** `reduces` says whether the plans sum across tiles, and is undefined where that is still open. */
  set(serial: SerialSplit, groups: number, inChannels: number, reduces: boolean | undefined): void {
    const { variant, padded, problem } = this.#candidate;
    const { convGroupsPerGroup, inChansPerGroup, partialChansPerGroup } = variant.grouping;
    const { exchangeBytesPerCycle, memcpyBytesPerCycle, workers } = problem.target;
    const floor = this.#floor;
    const steps = serial.inChannels * serial.outChannels;
    // With a serial output split the input may be sent just once.
    const inputSteps = serial.inChannels;
    const casts = serial.inChannels === 1 ? this.#castPerPartial : 0;
    const finish = reduces ? this.#reducePerPartial : reduces === false ? casts : 0;
    const blocksPerChannel = (groups * inChannels) / (convGroupsPerGroup * inChansPerGroup * partialChansPerGroup);
    const sliced = (steps > 1 ? padded.elements.weights : 0) + (inputSteps > 1 ? padded.elements.input : 0);
    this.inputBytes = groups * inChannels * this.#operandSize;
    this.weightBytes = this.inputBytes * this.#kernelSize;
    this.partialBytes = groups * this.#partialSize;
    this.fixed = steps * (floor.fixed + (finish > 0 ? workers * LEAST_REDUCE_ENTRY : 0));
    this.spread =
      inputSteps * this.#moveInput + steps * this.#moveOthers + (sliced * this.#operandSize) / memcpyBytesPerCycle;
    this.perChannel = steps * blocksPerChannel * floor.perBlock;
    this.perPartial =
      steps * (blocksPerChannel * floor.perBlockRow + groups * (floor.perPartial + this.#sendPerPartial + finish));
    this.perInput = (inputSteps * this.inputBytes) / exchangeBytesPerCycle;
    this.perWeight = (steps * this.weightBytes) / exchangeBytesPerCycle;
  }

  /** The fewest input positions along dimension `d` that the parts of any field split need between them. */
  leastInputs(d: number): number {
    const { params, outShape, inputSpan } = this.#candidate;
    const reach = (this.kernelShape[d] - 1) * params.kernel.dilation[d] + 1;
    return Math.min(inputSpan[d], (outShape[d] * Math.min(params.output.stride[d], reach)) / params.input.dilation[d]);
  }
}
