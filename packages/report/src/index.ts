export type { Report, ReportLayer, ReportRun, Sweep, SweepPoint } from "./input.js";
export { renderReport } from "./render.js";
