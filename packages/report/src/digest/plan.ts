import type { FullConvParams, Pass, Plan } from "@tileconv/planner";
import type { ElementType } from "@tileconv/target";
import type { PlanBody, PlanData } from "../page-data.js";
import { digestChipPlan } from "./chip-plan.js";
import { digestHostPlan } from "./host-plan.js";
import { digestWinogradPlan } from "./winograd-plan.js";

const PASS_NAMES: Record<Pass, string> = {
  forward: "Forward",
  inputGradient: "Input gradient",
  weightGradient: "Weight gradient",
};

function bodyOf(plan: Plan, pass: Pass, forward?: FullConvParams): PlanBody {
  if (plan.kind === "host") return digestHostPlan(plan);
  return plan.kind === "chip" ? digestChipPlan(plan, pass, forward) : digestWinogradPlan(plan);
}

export function partialsTypeOf(plan: Plan): ElementType {
  if (plan.kind === "host") return "float";
  return plan.kind === "chip" ? plan.types.partialsType : plan.partialsType;
}

/** `forward` is the layer's parameters, where they are known. */
export function digestPlan(plan: Plan, pass: Pass, forward?: FullConvParams): PlanData {
  return { pass: PASS_NAMES[pass], method: plan.method, ...bodyOf(plan, pass, forward) };
}
