import * as Plot from "@observablehq/plot";
import { bytes, change, count, duration } from "../../format.js";
import type { Sweep, SweepPoint } from "../../input.js";
import { axis, byteTicks, chart, legend, PHASES } from "../charts.js";
import { type Child, note, panel, sideBySide } from "../dom.js";
import { table } from "../table.js";

const x = (_: unknown, index: number): number => index;

/** The figures of more points would overlap; the table has them all. */
const labelled = (points: readonly SweepPoint[]): readonly SweepPoint[] => (points.length <= 8 ? points : []);

function curves({ field, points }: Sweep, label: string, y: Plot.ScaleOptions, marks: Plot.Markish[]): HTMLElement {
  const tickFormat = (index: number): string => String(points[index].value);
  const across = { type: "point", label: field, tickFormat, padding: 0.3 } as const;
  return chart(`${label} against ${field}`, { height: 300, marginLeft: 64, marginBottom: 42, x: across, y, marks });
}

function timeChart(sweep: Sweep): Child[] {
  const { points } = sweep;
  const symbols = ["square", "triangle", "times"];
  const phases = PHASES.filter(({ key }) => points.every((point) => point[key] !== undefined));
  const series = (y: (point: SweepPoint) => number, colour: string, symbol: string): Plot.Markish => [
    Plot.line(points, { x, y, stroke: colour, strokeWidth: 2 }),
    Plot.dot(points, { x, y, symbol, r: 3.5, fill: colour, stroke: colour }),
  ];
  const marks = [
    ...phases.map(({ key, colour }, index) =>
      series(
        (point) => (point.cycles > 0 ? (point.seconds * (point[key] ?? 0)) / point.cycles : 0),
        colour,
        symbols[index],
      ),
    ),
    series(({ seconds }) => seconds, "currentColor", "circle"),
    Plot.text(labelled(points), { x, y: "seconds", text: ({ seconds }) => duration(seconds), dy: -13 }),
  ];
  return [
    legend([{ name: "In all", colour: "currentColor" }, ...phases]),
    curves(sweep, "Time", axis(duration, { zero: true, nice: true }), marks),
  ];
}

function memoryChart(sweep: Sweep): Child[] {
  const { points } = sweep;
  const top = 1.1 * Math.max(...points.flatMap((point) => [point.maxTileBytes, point.tileMemoryBytes]));
  const [used, limit] = ["var(--compute)", "var(--severe)"];
  const marks = [
    Plot.line(points, { x, y: "tileMemoryBytes", stroke: limit, strokeDasharray: "6 4" }),
    Plot.line(points, { x, y: "maxTileBytes", stroke: used, strokeWidth: 2, marker: "dot" }),
    Plot.text(labelled(points), { x, y: "maxTileBytes", text: ({ maxTileBytes }) => bytes(maxTileBytes), dy: -13 }),
  ];
  const key = legend([
    { name: "Fullest tile", colour: used },
    { name: "Limit (dashed)", colour: limit },
  ]);
  return [key, curves(sweep, "Memory", axis(bytes, { domain: [0, top], ticks: byteTicks(top) }), marks)];
}

export function sweepView(sweep: Sweep): Child[] {
  const { field, points } = sweep;
  const [first] = points;
  const unmoved = points.length > 1 && points.every((point) => point.seconds === first.seconds);
  const rows = table<SweepPoint>({
    label: `Sweep of ${field}`,
    rows: points,
    columns: [
      { heading: field, value: ({ value }) => String(value) },
      { heading: "Cycles", value: ({ cycles }) => cycles, format: count },
      { heading: "Time", value: ({ seconds }) => seconds, format: duration },
      {
        heading: "Against the first",
        value: ({ seconds }) => seconds,
        format: (seconds) => change(seconds, first.seconds),
      },
      { heading: "Fullest tile", value: ({ maxTileBytes }) => maxTileBytes, format: bytes },
      { heading: "Fits", value: (point) => (point.maxTileBytes <= point.tileMemoryBytes ? "yes" : "no") },
    ],
  });
  return [
    sideBySide(panel("Time", ...timeChart(sweep)), panel("Memory", ...memoryChart(sweep))),
    panel(`Planned again for each ${field}`, unmoved && note(`Varying ${field} did not change the time.`), rows),
  ];
}
