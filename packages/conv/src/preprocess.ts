import { Tensor } from "@tileconv/graph";
import {
  type AppliedStep,
  type ChipPlan,
  type ConvParams,
  canonicalize,
  dimensionsOf,
  type FullConvParams,
  isZeroConvolution,
  type PlanTransforms,
  resolveParams,
  transformSteps,
} from "@tileconv/planner";
import { restoreOutput, transformOperands } from "./chip/transform-views.js";
import { checkedOperand, publicShape, toInternal, toPublic } from "./layer-tensors.js";
import type { Role } from "./layout.js";
import type { ConvWithOperands } from "./slicing.js";

/** A convolution after some of its plan's transforms. */
export interface PreprocessedConv extends ConvWithOperands {
  /** The plan, with those transforms spent. */
  readonly plan: ChipPlan;
  /** Views the result of these parameters as that of the original ones. */
  restoreOutput(output: Tensor): Tensor;
}

const NO_TRANSFORMS: PlanTransforms = {
  extraFieldDims: 0,
  dilatePostConv: [],
  swapOperands: false,
  expandDims: [],
  outChanFlattenDims: [],
  flattenDims: [],
  combineConvGroupsFactor: 1,
};

/** Whether expanding a dimension only renames its axis: nothing but flips, and a kernel as long as the input. */
function spansInput(params: FullConvParams, dim: number): boolean {
  const { input, kernel, output } = dimensionsOf(params)[dim];
  const unmoved = [input, kernel, output].every(
    (axis) => axis.truncationLower + axis.truncationUpper + axis.paddingLower + axis.paddingUpper === 0,
  );
  return unmoved && input.dilation === 1 && kernel.dilation === 1 && input.size === kernel.size;
}

/** The steps that only change views, and the transforms that are left. */
function serialStage(params: FullConvParams, plan: ChipPlan): { steps: AppliedStep[]; left: PlanTransforms } {
  const { extraFieldDims, dilatePostConv, swapOperands, expandDims, ...later } = plan.transforms;
  const stepsOf = (early: readonly number[]) => {
    const transforms = { ...NO_TRANSFORMS, extraFieldDims, dilatePostConv, swapOperands, expandDims: early };
    return transformSteps(params, { ...plan, transforms }).slice(0, -1);
  };
  const swapped = stepsOf([]).at(-1)?.after ?? params;
  const early = expandDims.filter((dim) => spansInput(swapped, dim));
  const left = { ...NO_TRANSFORMS, ...later, expandDims: expandDims.filter((dim) => !early.includes(dim)) };
  return { steps: stepsOf(early), left };
}

/**
 * Applies a plan's transforms to parameters and to whichever operands are given. With `serial` it applies only those
 * that change no more than views: extra dimensions, deferred dilation, the swap, and expanding a dimension that the
 * kernel spans. Otherwise it applies all that remain, channel padding included. The swap exchanges the operands.
 */
export function convolutionPreprocess(args: {
  readonly params: ConvParams;
  readonly plan: ChipPlan;
  readonly input?: Tensor;
  readonly weights?: Tensor;
  readonly serial?: boolean;
}): PreprocessedConv {
  const { plan } = args;
  const name = "convolutionPreprocess";
  if (plan?.kind !== "chip")
    throw new TypeError(`${name} got a ${plan?.kind} plan, but only a chip plan has transforms`);
  const original = canonicalize(resolveParams(args.params));
  const { steps, left } = isZeroConvolution(original)
    ? { steps: [], left: NO_TRANSFORMS }
    : args.serial
      ? serialStage(original, plan)
      : { steps: transformSteps(original, plan), left: NO_TRANSFORMS };
  const params = steps.at(-1)?.after ?? original;
  const internal = (role: Role): Tensor => {
    const tensor = args[role] ?? Tensor.zeros(publicShape(original, role), { type: original.inputType });
    return toInternal(original, role, checkedOperand({ params: original, name }, role, tensor));
  };
  const operands = transformOperands({ input: internal("input"), weights: internal("weights") }, steps);
  const swapped = steps.filter((step) => step.kind === "swap").length % 2 === 1;
  const [input, weights] = swapped ? [args.weights, args.input] : [args.input, args.weights];
  return {
    params,
    plan: { ...plan, transforms: left },
    input: input && toPublic("input", operands.input),
    weights: weights && toPublic("weights", operands.weights),
    restoreOutput: (output) => toPublic("input", restoreOutput(toInternal(params, "outputGradient", output), steps)),
  };
}
