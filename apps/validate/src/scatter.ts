import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { CHIPS, WORKLOADS } from "./reference.js";
import type { Comparison } from "./simulator.js";

const COLOURS = ["#0072b2", "#d55e00", "#009e73"];
const SYMBOLS = ["circle", "triangle", "square"];
const BAND = 0.25;

/** An SVG of our cycles against the simulator's, with a panel for each chip. */
export function scatterPlot(comparisons: readonly Comparison[]): string {
  const points = comparisons.map(({ chip, workload, ours, simulator }) => ({
    chip,
    workload,
    x: simulator.cycles,
    y: ours.cycles,
  }));
  const all = points.flatMap(({ x, y }) => [x, y]);
  const domain = [Math.min(...all) / 1.3, Math.max(...all) * 1.3];
  const scale = {
    type: "log",
    domain,
    grid: true,
    ticks: [1e4, 3e4, 1e5, 3e5, 1e6],
    tickFormat: "~s",
    labelAnchor: "center",
    labelArrow: false,
  } as const;
  const diagonal = (factor: number) => domain.map((x) => [x, x * factor]);
  const key = WORKLOADS.map((workload, i) => ({
    workload,
    chip: CHIPS[0],
    x: 1.25 * domain[0],
    y: domain[1] / 1.35 ** (i + 1),
  }));
  const place = { x: "x", y: "y", fx: "chip" };
  const look = { stroke: "workload", symbol: "workload", r: 3.5 };
  const svg = Plot.plot({
    document: parseHTML("<html></html>").document,
    width: 900,
    height: 480,
    marginLeft: 60,
    marginBottom: 44,
    x: { ...scale, label: `Cycles by Graphcore's simulator (dashed: ±${100 * BAND}%)` },
    y: { ...scale, label: "Cycles by tileconv's profile" },
    fx: { label: null, axis: "top" },
    color: { domain: WORKLOADS, range: COLOURS },
    symbol: { domain: WORKLOADS, range: SYMBOLS },
    marks: [
      Plot.frame({ stroke: "#bbb" }),
      Plot.line(diagonal(1), { stroke: "#555", strokeWidth: 1 }),
      [1 - BAND, 1 + BAND].map((factor) =>
        Plot.line(diagonal(factor), { stroke: "#888", strokeWidth: 1, strokeDasharray: "4 4", clip: true }),
      ),
      Plot.dot(points, { ...place, ...look }),
      Plot.dot(key, { ...place, ...look }),
      Plot.text(key, { ...place, text: "workload", textAnchor: "start", dx: 10 }),
    ],
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("style", "background: white; color: #1f2733; font-size: 13px");
  return svg.outerHTML;
}
