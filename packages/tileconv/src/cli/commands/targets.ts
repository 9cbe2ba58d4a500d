import { type ChipTarget, type ElementType, peakMacsPerTileCycle, type Target } from "@tileconv/target";
import { findTarget, TARGET_NAMES } from "../machine.js";
import { type Column, type FormatFlags, printResult } from "../output/table.js";
import { figure } from "../output/text.js";

function chipColumn(key: string, title: string, value: (chip: ChipTarget) => number | undefined): Column<Target> {
  return { key, title, value: (target) => (target.kind === "chip" ? value(target) : undefined) };
}

function peakColumn(inputType: ElementType): Column<Target> {
  const peak = (chip: ChipTarget): number | undefined => {
    if (inputType === "quarter" && chip.convUnits.quarterToHalf === 0) return undefined;
    const macs = peakMacsPerTileCycle(chip, { inputType, partialsType: inputType === "float" ? "float" : "half" });
    return (2 * macs * chip.tiles * chip.clockMHz) / 1e6;
  };
  return { ...chipColumn(`${inputType}Teraflops`, `${inputType} TFLOP/s`, peak), show: (rate) => figure(rate, 1) };
}

const overview: Column<Target>[] = [
  { key: "name", title: "target", value: ({ name }) => name },
  { key: "tiles", title: "tiles", value: ({ tiles }) => tiles },
  { key: "tileMemoryBytes", title: "KiB a tile", value: (row) => row.tileMemoryBytes, show: (n) => figure(n / 1024) },
  chipColumn("clockMHz", "MHz", (chip) => chip.clockMHz),
  chipColumn("exchangeBytesPerCycle", "exchange B/cycle", (chip) => chip.exchangeBytesPerCycle),
  ...(["float", "half", "quarter"] as const).map(peakColumn),
];

function fieldsOf(record: object, prefix = ""): [string, string][] {
  return Object.entries(record).flatMap(([key, value]) =>
    typeof value === "object" ? fieldsOf(value, `${key}.`) : [[prefix + key, String(value)]],
  );
}

export function targets(name: string | undefined, flags: FormatFlags): void {
  if (name === undefined) {
    const rows = TARGET_NAMES.map((known) => findTarget(known));
    const after = [
      "The host's tiles are threads, and its tile memory is a core's L2 cache. The chips are modelled.",
      "`tileconv targets NAME` lists the fields that a target file or a sweep can change.",
    ];
    printResult(flags, { json: { targets: rows }, table: { columns: overview, rows }, after });
    return;
  }
  const target = findTarget(name);
  const columns = ["field", "value"].map((key, at) => ({ key, title: key, value: (row: string[]) => row[at] }));
  printResult(flags, { json: target, table: { columns, rows: fieldsOf(target) } });
}
