import * as Plot from "@observablehq/plot";
import { largestFirst, secondsOf } from "../../figures.js";
import { bytes, change, duration, shortName } from "../../format.js";
import type { RunData } from "../../page-data.js";
import { axis, chart, legend, termsOf } from "../charts.js";
import { type Card, type Child, cards, panel } from "../dom.js";
import { table } from "../table.js";

const MOST_CHARTED = 16;

/** One layer in both runs, the baseline first. A run may lack it. */
interface Pair {
  readonly name: string;
  readonly seconds: (number | undefined)[];
  readonly methods: string[];
}

function pairLayers(runs: readonly RunData[]): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const [side, { layers, profile }] of runs.entries()) {
    const seen = new Map<string, number>();
    for (const { name, cycles, plans } of layers) {
      // Layers that share a name are paired in order.
      seen.set(name, (seen.get(name) ?? 0) + 1);
      const key = `${seen.get(name)} ${name}`;
      const pair = pairs.get(key) ?? { name, seconds: [], methods: [] };
      pair.seconds[side] = secondsOf(cycles, profile);
      pair.methods.push(...plans.slice(0, 1).map(({ method }) => method));
      pairs.set(key, pair);
    }
  }
  return [...pairs.values()];
}

function gap({ seconds: [before = 0, after = 0] }: Pair): number {
  return after - before;
}

function pairsChart(pairs: readonly Pair[], colours: readonly string[]): HTMLElement {
  const shown = largestFirst(pairs, (pair) => Math.abs(gap(pair))).slice(0, MOST_CHARTED);
  const bar = (side: number): Plot.Markish =>
    Plot.barX(shown, {
      x: ({ seconds }) => seconds[side],
      y: (_, index) => index,
      fill: colours[side],
      [side === 0 ? "insetBottom" : "insetTop"]: 11,
    });
  return chart("The layers that differ most", {
    height: 28 * shown.length + 26,
    marginTop: 0,
    marginBottom: 26,
    marginLeft: 190,
    x: axis(duration, { nice: true }),
    y: {
      type: "band",
      label: null,
      tickSize: 0,
      padding: 0.22,
      tickFormat: (index: number) => shortName(shown[index].name),
    },
    marks: [bar(0), bar(1)],
  });
}

export function comparisonView(run: RunData, baseline: RunData): Child[] {
  const runs = [baseline, run];
  const names = run.name === baseline.name ? ["Baseline", "This run"] : [baseline.name, run.name];
  const card = (label: string, value: (one: RunData) => number, format: (value: number) => string): Card | false => {
    const [before, after] = runs.map(value);
    return (
      before + after > 0 && {
        label,
        value: format(after),
        detail: `${change(after, before)}\n${names[0]}: ${format(before)}`,
      }
    );
  };
  const { phases, tile } = termsOf(run.profile);
  const pairs = pairLayers(runs);
  const colours = ["var(--sync)", "var(--compute)"];
  const rows = table<Pair>({
    label: "Layers compared",
    rows: pairs,
    columns: [
      { heading: "Layer", value: ({ name }) => name },
      { heading: "Method", value: ({ methods }) => [...new Set(methods)].join(" → ") },
      ...names.map((heading, side) => ({ heading, value: ({ seconds }: Pair) => seconds[side], format: duration })),
      { heading: "Difference", value: gap, format: (seconds) => `${seconds > 0 ? "+" : ""}${duration(seconds)}` },
      {
        heading: "Change",
        value: ({ seconds: [before, after] }) => (before && after !== undefined ? after / before : undefined),
        format: (ratio) => change(ratio, 1),
      },
    ],
  });
  const key = legend(names.map((name, side) => ({ name, colour: colours[side] })));
  return [
    cards([
      card("Time", ({ profile }) => secondsOf(profile.cycles, profile), duration),
      ...phases.map(({ name, key }) => card(name, ({ profile }) => secondsOf(profile[key], profile), duration)),
      card(`Fullest ${tile.toLowerCase()}`, ({ profile }) => profile.maxTileBytes, bytes),
    ]),
    panel(`${names[1]} against ${names[0]}: the layers that differ most`, key, pairsChart(pairs, colours)),
    panel("Every layer", rows),
  ];
}
