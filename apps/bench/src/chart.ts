import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { type Column, type Comparison, ratioOf } from "./results.js";

const HEADINGS: Record<Column, string> = {
  native: "Native against onnxruntime-node",
  wasm: "Wasm against onnxruntime-web",
  relaxed: "Wasm with relaxed multiply-add",
  chromium: "In Chromium, against onnxruntime-web",
};

/** An SVG with a bar for each workload's ratio, and a panel for each column. */
export function ratioChart(comparisons: readonly Comparison[]): string {
  const bars = comparisons.map((one) => ({ ...one, ratio: ratioOf(one), heading: HEADINGS[one.column] }));
  const headings = [...new Set(bars.map(({ heading }) => heading))];
  const workloads = [...new Set(bars.map(({ workload }) => workload))];
  const place = { x: "ratio", y: "workload", fx: "heading" };
  const svg = Plot.plot({
    document: parseHTML("<html></html>").document,
    width: 170 + 310 * headings.length,
    height: 80 + 18 * workloads.length,
    marginLeft: 160,
    marginBottom: 42,
    fx: { domain: headings, label: null, axis: "top" },
    x: {
      domain: [0, 1.15 * Math.max(1, ...bars.map(({ ratio }) => ratio))],
      label: "The peer's time over tileconv's (above 1, tileconv is faster)",
      labelAnchor: "center",
      labelArrow: false,
      grid: true,
      ticks: 6,
    },
    y: { domain: workloads, label: null, tickSize: 0 },
    marks: [
      Plot.barX(bars, { ...place, fill: ({ ratio }) => (ratio >= 1 ? "#0072b2" : "#d55e00") }),
      Plot.ruleX([1], { strokeDasharray: "3 3" }),
      Plot.text(bars, {
        ...place,
        x: ({ ratio }) => Math.max(1, ratio),
        text: ({ ratio }) => `${ratio.toFixed(2)}×`,
        textAnchor: "start",
        dx: 4,
      }),
    ],
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("style", "background: white; color: #1f2733; font-size: 12px");
  return svg.outerHTML;
}
