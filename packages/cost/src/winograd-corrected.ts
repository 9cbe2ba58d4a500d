import { elementBytes } from "@tileconv/target";
import { ceilDiv } from "./arithmetic.js";
import { exact, isFloat, positive } from "./domain.js";
import type { winogradAccumulate } from "./winograd.js";

const MATRIX_SETUP = 4;
/** As in AMP, whose units take one float or four halves in a cycle. */
const WORKER_CYCLES_PER_PATCH = { float: 8, half: 4 };

/** `winogradAccumulate` with weights at their true size and float at its true rate. This figure is not published. */
export function winogradAccumulateCorrected(args: Parameters<typeof winogradAccumulate>[0]): number {
  const perPatch = WORKER_CYCLES_PER_PATCH[isFloat("type", args.type) ? "float" : "half"];
  const [units, weights, workers] = (["convUnits", "weightsPerConvUnit", "workers"] as const).map((name) =>
    positive(name, args[name]),
  );
  const matrices =
    positive("blocks", args.blocks) *
    ceilDiv(positive("outChansPerGroup", args.outChansPerGroup), units) *
    ceilDiv(positive("inChansPerGroup", args.inChansPerGroup), weights);
  const loadRate = positive("weightLoadBytesPerCycle", args.weightLoadBytesPerCycle);
  const load = ceilDiv(units * weights * elementBytes(args.type), loadRate);
  return exact(
    matrices * (MATRIX_SETUP + load + perPatch * workers * ceilDiv(positive("patches", args.patches), workers)),
  );
}
