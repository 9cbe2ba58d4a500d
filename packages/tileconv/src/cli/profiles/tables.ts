import type { Target } from "@tileconv/target";
import {
  bytesColumn,
  macsColumn,
  nameColumn,
  rateColumn,
  ratioColumn,
  shapeColumn,
  share,
  sum,
  textColumn,
  timeColumn,
} from "../output/layer-columns.js";
import type { Column, Table } from "../output/table.js";
import { counted, figure, listed } from "../output/text.js";
import { type Figures, type ProfiledLayer, type ProfileRun, plansOf, totalOf } from "./run.js";

const cyclesColumn = (key: keyof Figures, title: string): Column<Figures> => ({ key, title, value: (row) => row[key] });

/** A chip's cycles by phase, its time and its memory; the host's time alone. */
export function figureColumns(target: Target): Column<Figures>[] {
  const timing = [timeColumn<Figures>(target, "seconds", "", ({ seconds }) => seconds), rateColumn(target)];
  if (target.kind === "host") return timing;
  return [
    cyclesColumn("cycles", "cycles"),
    cyclesColumn("computeCycles", "compute"),
    cyclesColumn("exchangeCycles", "exchange"),
    cyclesColumn("syncCycles", "sync"),
    ...timing,
    bytesColumn("maxTileBytes", "tile", ({ maxTileBytes }) => maxTileBytes),
  ];
}

export function fitsColumn<Row extends Figures>(targetOf: (row: Row) => Target): Column<Row> {
  const overflows = (row: Row): boolean =>
    targetOf(row).kind === "chip" && row.maxTileBytes > targetOf(row).tileMemoryBytes;
  return textColumn("note", (row) => (overflows(row) ? "does not fit" : undefined));
}

export function profileTable(run: ProfileRun): Table<ProfiledLayer> {
  const methods = (layer: ProfiledLayer): string => [...new Set(plansOf(layer).map(({ method }) => method))].join("+");
  const columns = [
    nameColumn,
    shapeColumn,
    textColumn<ProfiledLayer>("method", (layer) => methods(layer) || undefined),
    macsColumn,
    ...figureColumns(run.target),
    fitsColumn(() => run.target),
  ];
  return {
    columns,
    rows: run.layers,
    total: run.layers.length > 1 ? { name: "total", ...totalOf([run]) } : undefined,
  };
}

export function costOrigin(target: Target): string {
  return target.kind === "chip"
    ? "Cycles are modelled, not measured on a chip."
    : "Times are measured on this machine.";
}

const kibibytes = (bytes: number): string => `${figure(bytes / 1024, 1)} KiB`;

function memoryLines({ layers, profile, maxTileBytes, target }: ProfileRun): string[] {
  const fullest = layers.find((layer) => layer.maxTileBytes === maxTileBytes);
  const { peak, steps } = profile ?? fullest?.profile ?? {};
  if (!peak) return [];
  const place = profile ? steps?.[peak.step]?.name : fullest?.name;
  const verdict = maxTileBytes > target.tileMemoryBytes ? "It does not fit: tile" : "It fits: the fullest tile,";
  const needs = maxTileBytes > target.tileMemoryBytes ? `${peak.tile} needs` : `${peak.tile}, holds`;
  return [
    `${verdict} ${needs} ${kibibytes(maxTileBytes)} of ${kibibytes(target.tileMemoryBytes)}, in ${place ?? "no step"}.`,
    `Live there: ${listed(
      peak.variables.map(({ name, bytes }) => `${name} (${kibibytes(bytes)})`),
      4,
    )}.`,
  ];
}

/** The answers to "where do the cycles go?" and "does it fit?". */
export function summaryLines(run: ProfileRun): string[] {
  if (run.target.kind === "host" || run.cycles === 0) return [costOrigin(run.target)];
  const percent = (cycles: number): string => `${figure((100 * cycles) / run.cycles)}%`;
  const estimated = sum(run.layers, ({ estimatedCycles }) => estimatedCycles);
  const alone =
    run.profile || run.layers.length === 1
      ? []
      : [`Each of the ${counted(run.layers.length, "layer")} has the chip to itself.`];
  return [
    `Compute takes ${percent(run.computeCycles)} of the cycles, exchange ${percent(run.exchangeCycles)} and sync ${percent(run.syncCycles)}.`,
    ...memoryLines(run),
    ...(estimated > 0
      ? [`${percent(estimated)} of the cycles are in steps for which Graphcore published no formula.`]
      : []),
    [...alone, costOrigin(run.target)].join(" "),
  ];
}

interface Pair {
  readonly name: string;
  readonly baseline?: Figures;
  readonly current?: Figures;
}

/** Layers are matched by name. One that only one side has keeps its row. */
export function comparisonTable(run: ProfileRun, baseline: ProfileRun): Table<Pair> {
  const [ours, theirs] = [run, baseline].map(({ layers }) => new Map(layers.map((layer) => [layer.name, layer])));
  const rows = [...new Set([...ours.keys(), ...theirs.keys()])].map((name) => ({
    name,
    baseline: theirs.get(name),
    current: ours.get(name),
  }));
  const both = run.target.kind === "chip" && baseline.target.kind === "chip";
  const unit = both ? run.target : ({ kind: "host" } as const);
  const chipColumns: Column<Pair>[] = [
    { key: "baselineCycles", title: "A cycles", value: (row) => row.baseline?.cycles },
    { key: "cycles", title: "B cycles", value: (row) => row.current?.cycles },
    bytesColumn("baselineMaxTileBytes", "A tile", (row) => row.baseline?.maxTileBytes),
    bytesColumn("maxTileBytes", "B tile", (row) => row.current?.maxTileBytes),
  ];
  const columns: Column<Pair>[] = [
    nameColumn,
    timeColumn(unit, "baselineSeconds", "A", (row) => row.baseline?.seconds),
    timeColumn(unit, "seconds", "B", (row) => row.current?.seconds),
    ratioColumn("speedUp", "speed-up", (row) => share(row.baseline?.seconds, row.current?.seconds)),
    ...(both ? chipColumns : []),
  ];
  return { columns, rows, total: { name: "total", baseline, current: run } };
}
