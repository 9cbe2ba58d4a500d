import type { Target } from "@tileconv/target";
import { ratioColumn, share } from "../output/layer-columns.js";
import type { Column } from "../output/table.js";
import { type Figures, type ProfileRun, plansOf, totalOf } from "../profiles/run.js";
import { figureColumns, fitsColumn } from "../profiles/tables.js";
import type { Variation } from "./variation.js";

export interface Point extends Variation, Figures {
  readonly target: Target;
  /** Against the field's first value. */
  readonly speedUp?: number;
  /** Layers whose plan differs from the one at the field's first value. */
  readonly replanned: number;
  readonly layers: readonly (Figures & { name: string; method?: string })[];
}

/** What a plan chose, without what that costs. */
const choices = (layer: ProfileRun["layers"][number] | undefined): string =>
  JSON.stringify(layer && plansOf(layer), (key, value) =>
    ["cost", "warning", "overflow"].includes(key) ? undefined : value,
  );

export function pointOf(variation: Variation, run: ProfileRun, first: ProfileRun): Point {
  const layers = run.layers.map((layer) => ({
    name: layer.name,
    method: plansOf(layer)[0]?.method,
    ...totalOf([layer]),
  }));
  const replanned = run.layers.filter((layer, at) => choices(layer) !== choices(first.layers[at])).length;
  // Work is compared, so that a larger batch is not counted as slower.
  const speedUp = share(first.seconds * (share(run.macs, first.macs) ?? 1), run.seconds);
  return { ...variation, target: run.target, ...totalOf([run]), speedUp, replanned, layers };
}

/** Says so where a value gave the answer of the one before it. The host's times always differ, so its plans decide. */
export function stillness(points: readonly Point[], runs: readonly ProfileRun[]): string[] {
  const answers = runs.map((run) => {
    const { target, seconds, maxTileBytes, macs } = run;
    const figures =
      target.kind === "chip" ? [seconds, maxTileBytes, maxTileBytes > target.tileMemoryBytes] : [target.tiles, macs];
    return JSON.stringify([figures, run.layers.map(choices)]);
  });
  const { field } = points[0];
  const what = runs[0].target.kind === "chip" ? "the answer" : "any plan (times differ by chance)";
  if (points.length > 1 && new Set(answers).size === 1)
    return [`${field} did not change ${what} for these layers and types.`];
  const steps = points.flatMap(({ value }, at) =>
    answers[at] === answers[at - 1] ? [`from ${points[at - 1].value} to ${value}`] : [],
  );
  return steps.length > 0 ? [`${field} did not change ${what} ${steps.join(", ")}.`] : [];
}

export function pointColumns(target: Target): Column<Point>[] {
  return [
    { key: "field", title: "field", value: ({ field }) => field },
    { key: "value", title: "value", value: ({ value }) => value, show: String },
    ...figureColumns(target),
    ratioColumn("speedUp", "speed-up", ({ speedUp }) => speedUp),
    { key: "replanned", title: "new plans", value: ({ replanned }) => replanned },
    fitsColumn((point) => point.target),
  ];
}
