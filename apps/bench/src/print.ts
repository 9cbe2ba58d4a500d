import { type Comparison, type Figure, meetsGoal, type Results, ratioOf } from "./results.js";

/** Three significant digits, or all of a larger number's whole part. */
export function digits(value: number): string {
  return value >= 999.5 ? value.toFixed(0) : value.toPrecision(3);
}

function withUnit(text: string, unit: Figure["unit"]): string {
  return unit.length > 1 || unit === "s" ? `${text} ${unit}` : `${text}${unit}`;
}

function aligned(cells: readonly string[]): string {
  const [name, column, ...rest] = cells;
  return `  ${name.padEnd(26)}${column.padEnd(9)}${rest.map((cell) => cell.padStart(10)).join("")}`;
}

export const comparisonHeader = aligned(["", "", "ours ms", "peer ms", "ratio", "error", "load ms", "peer's"]);

export function comparisonLine(comparison: Comparison): string {
  const { workload, column, ours, peer, others } = comparison;
  const ratio = `${ratioOf(comparison).toFixed(2)}×`;
  const times = [digits(ours.ms), digits(peer.ms)];
  const loads = [ours.loadMs.toFixed(0), peer.loadMs.toFixed(0)];
  const beside = others.map(({ label, ms }) => `   ${label} ${digits(ms)} ms`).join("");
  return aligned([workload, column, ...times, ratio, ours.error.toExponential(0), ...loads]) + beside;
}

export function figureLine(figure: Figure): string {
  const { name, value, unit, goal, note = "" } = figure;
  const bound = goal && ("atLeast" in goal ? `≥ ${goal.atLeast}` : `≤ ${goal.atMost}`);
  const verdict = bound ? `${withUnit(bound, unit).padEnd(11)}${meetsGoal(figure) ? "met" : "MISSED"}` : "";
  const shown = withUnit(digits(value), unit);
  return `  ${name.padEnd(62)}${shown.padStart(13)}   ${verdict.padEnd(19)}${note}`.trimEnd();
}

export function summary({ figures, skipped, failures }: Results): string {
  const withGoals = figures.filter(({ goal }) => goal);
  const met = withGoals.filter(meetsGoal).length;
  return [
    "Summary",
    ...withGoals.map(figureLine),
    "",
    `${met} of ${withGoals.length} goals met`,
    ...(skipped.length > 0 ? [`No data for ${skipped.join(", ")}: set TILECONV_DATA`] : []),
    ...failures.map((failure) => `FAILED ${failure}`),
  ].join("\n");
}
