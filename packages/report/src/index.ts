export { digestPlan as describePlan } from "./digest/plan.js";
export type { Report, ReportLayer, ReportRun, Sweep, SweepPoint } from "./input.js";
export type { AxisSplit, PlanData } from "./page-data.js";
export { renderReport } from "./render.js";
