import type { ChipPlan } from "./plan.js";

/** How one convolution runs on its target. Plain, read-only data. */
export type Plan = ChipPlan;
