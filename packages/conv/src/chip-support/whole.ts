import { planConv } from "@tileconv/planner";
import { addPass } from "../add-pass.js";
import { createInput, createOutputGradient, createWeights } from "../create-operands.js";

/** What compiling a convolution needs only for a chip. */
export const chipSupport = {
  planConv,
  addPass,
  createOperand: { input: createInput, weights: createWeights, outputGradient: createOutputGradient },
};

export type ChipSupport = typeof chipSupport;
