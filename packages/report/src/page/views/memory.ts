import * as Plot from "@observablehq/plot";
import type { LiveVariable, Profile } from "@tileconv/engine";
import { bytes, count, percent } from "../../format.js";
import type { RunData } from "../../page-data.js";
import { axis, byteTicks, chart, legend, termsOf } from "../charts.js";
import { type Child, note, panel } from "../dom.js";
import { table } from "../table.js";

interface Series {
  readonly name: string;
  readonly bytes: readonly number[];
}

/** Two nested quantities of memory along an axis, under the limit, with the peak marked. */
function memoryChart(
  profile: Profile,
  along: string,
  [outer, inner]: Series[],
  peakAt: number,
  nameOf: (index: number) => string,
): Child[] {
  const { maxTileBytes } = profile;
  const limit = profile.target.tileMemoryBytes;
  // Over the steps the shape matters more than a limit that is far away.
  const showsLimit = along !== "Step" || limit < 2 * maxTileBytes;
  const top = 1.1 * Math.max(showsLimit ? limit : 0, maxTileBytes);
  const area = ({ bytes: values }: Series, fill: string): Plot.Markish =>
    Plot.areaY([...values, values[values.length - 1]], {
      x: (_, index) => index - 0.5,
      y: Plot.identity,
      curve: "step-after",
      fill,
    });
  const tip = (_: number, index: number): string =>
    [nameOf(index), ...[outer, inner].map((series) => `${series.name}: ${bytes(series.bytes[index])}`)].join("\n");
  const colours = ["var(--exchange)", "var(--compute)"];
  const peak = { x: peakAt, y: maxTileBytes };
  const early = peakAt < outer.bytes.length / 2;
  const halo = { stroke: "var(--panel)", strokeWidth: 4, fill: "currentColor" };
  return [
    legend([outer, inner].map(({ name }, index) => ({ name, colour: colours[index] }))),
    chart(`Memory by ${along.toLowerCase()}`, {
      height: 230,
      marginTop: 8,
      marginLeft: 64,
      marginBottom: 36,
      x: {
        label: along,
        labelAnchor: "center",
        labelArrow: false,
        tickFormat: (i: number) => (Number.isInteger(i) ? count(i) : ""),
      },
      y: axis(bytes, { domain: [0, top], ticks: byteTicks(top) }),
      marks: [
        area(outer, colours[0]),
        area(inner, colours[1]),
        showsLimit ? Plot.ruleY([limit], { stroke: "var(--severe)", strokeWidth: 1.5, strokeDasharray: "6 4" }) : null,
        showsLimit
          ? Plot.text([`${profile.target.kind === "host" ? "L2 cache" : "Limit"} ${bytes(limit)}`], {
              ...halo,
              y: limit,
              frameAnchor: early ? "right" : "left",
              dy: -9,
            })
          : null,
        Plot.dot([peak], { x: "x", y: "y", r: 4, ...halo, strokeWidth: 1.5 }),
        Plot.text([`Peak ${bytes(maxTileBytes)}`], {
          ...halo,
          ...peak,
          textAnchor: early ? "start" : "end",
          dx: early ? 9 : -9,
          dy: -6,
        }),
        Plot.tip(outer.bytes, Plot.pointerX({ x: (_, index) => index, y: Plot.identity, title: tip })),
      ],
    }),
  ];
}

export function memoryView({ profile, layers }: RunData): Child[] {
  const { tiles, steps, peak, target, maxTileBytes } = profile;
  const { tile } = termsOf(profile);
  const noun = tile.toLowerCase();
  const byTile = [
    { name: "Peak", bytes: tiles.peakBytes },
    { name: "Always live", bytes: tiles.alwaysLiveBytes },
  ];
  const byStep = [
    { name: `Fullest ${noun}`, bytes: steps.map(({ maxTileLiveBytes }) => maxTileLiveBytes) },
    { name: `Mean ${noun}`, bytes: steps.map(({ liveBytes }) => liveBytes / target.tiles) },
  ];
  const layer = layers.find((candidate) => candidate.steps.includes(peak.step));
  const when = layer ? ` in step ${peak.step}, ${steps[peak.step].name}, of layer ${layer.name}` : "";
  const variables = table<LiveVariable>({
    label: "Live at the peak",
    scrolls: true,
    rows: peak.variables,
    columns: [
      { heading: "Variable", value: ({ name }) => name },
      { heading: "Live", value: ({ alwaysLive }) => (alwaysLive ? "always" : "for a while") },
      { heading: "Bytes", value: (variable) => variable.bytes, format: count },
      { heading: "Share", value: (variable) => variable.bytes / maxTileBytes, format: percent },
    ],
  });
  return [
    panel(`Memory of each ${noun}`, ...memoryChart(profile, tile, byTile, peak.tile, (index) => `${tile} ${index}`)),
    steps.length > 0 &&
      panel(
        "Live memory over the steps",
        ...memoryChart(profile, "Step", byStep, peak.step, (step) => steps[step].name),
      ),
    panel("Live at the peak", note(`${tile} ${peak.tile} holds ${count(maxTileBytes)} bytes${when}.`), variables),
  ];
}
