import type { FullConvParams, Pass, Plan } from "@tileconv/planner";
import type { ElementType } from "@tileconv/target";
import type { PlanData } from "../page-data.js";
import { digestChipPlan } from "./chip-plan.js";

const PASS_NAMES: Record<Pass, string> = {
  forward: "Forward",
  inputGradient: "Input gradient",
  weightGradient: "Weight gradient",
};

export function partialsTypeOf(plan: Plan): ElementType {
  return plan.kind === "chip" ? plan.types.partialsType : "float";
}

/** `forward` is the layer's parameters, where they are known. */
export function digestPlan(plan: Plan, pass: Pass, forward?: FullConvParams): PlanData {
  return { pass: PASS_NAMES[pass], method: plan.method, ...digestChipPlan(plan, pass, forward) };
}
