import { elementBytes } from "@tileconv/target";
import type { PlanTransforms } from "../plan.js";
import type { Variant } from "./methods/variant.js";
import { isFullyConnected, isMatmul, type Problem } from "./problem.js";

/** A tensor that has to be moved into, or out of, the layout that the plan works in. */
export interface Move {
  readonly tensor: "input" | "weights" | "output";
  /** Of the whole tensor. */
  readonly bytes: number;
  readonly copyCyclesPerByte: number;
  /** A rearrangement crosses tiles, and a regrouping does not. */
  readonly exchanged: boolean;
}

/** A convolution after its transforms and channel padding. */
export interface PaddedSizes {
  readonly inChannels: number;
  readonly outChannels: number;
  readonly padsInChannels: boolean;
  readonly padsOutChannels: boolean;
  readonly elements: Readonly<Record<Move["tensor"], number>>;
}

/** Which tensors are rearranged, as opposed to regrouped or left alone. */
function rearranged({ options: { phase }, joint }: Problem, transforms: PlanTransforms, sizes: PaddedSizes) {
  const weightGradient = phase === "training-weight-update";
  const combined = transforms.combineConvGroupsFactor > 1;
  const turned = transforms.swapOperands !== isMatmul(phase);
  const operands = weightGradient || turned || transforms.expandDims.length > 0 || combined || sizes.padsInChannels;
  const outChannels = transforms.outChanFlattenDims.length > 0 || sizes.padsOutChannels;
  const update = phase === "fc-training-weight-update";
  return {
    input: operands || update || (phase === "fc-training-backward" && !joint),
    weights: operands || outChannels,
    output:
      transforms.swapOperands !== (isMatmul(phase) || weightGradient) || outChannels || combined || (update && !joint),
  };
}

/** The moves that a plan needs. As published, all three tensors are sized by the output type. */
export function movesOf(problem: Problem, transforms: PlanTransforms, variant: Variant, sizes: PaddedSizes): Move[] {
  const { params, target, options } = problem;
  const block = variant.grouping.partialChansPerGroup;
  const weightsPerUnit = target.weightBytesPerConvUnit / elementBytes(variant.inputType);
  const regrouped = {
    input: false,
    weights: options.phase === "training-forward" && block % weightsPerUnit !== 0,
    output: block !== weightsPerUnit && !isFullyConnected(options.phase),
  };
  const exchanges = rearranged(problem, transforms, sizes);
  const size = elementBytes(params.outputType);
  const moves: Move[] = [];
  for (const tensor of ["input", "weights", "output"] as const) {
    const exchanged = exchanges[tensor];
    if (!exchanged && !regrouped[tensor]) continue;
    const channels = sizes.outChannels * (exchanged && tensor !== "output" ? sizes.inChannels : 1);
    // A copy reaches four fifths of its rate where the channels fill whole loads, and three fifths otherwise.
    const fifths = channels % (params.outputType === "float" ? 2 : 4) === 0 ? 4 : 3;
    const rate = Math.min(target.memcpyBytesPerCycle, exchanged ? size : size * block);
    moves.push({ tensor, bytes: sizes.elements[tensor] * size, copyCyclesPerByte: 5 / (fifths * rate), exchanged });
  }
  return moves;
}
