import { type FloatTensor, shapeText } from "../files/tensor.js";
import { type Column, tableLines } from "../output/table.js";
import { figure } from "../output/text.js";
import type { TopClass } from "./classes.js";

export interface OutputSummary {
  readonly name: string;
  readonly shape: readonly number[];
  readonly min?: number;
  readonly mean?: number;
  readonly max?: number;
  readonly file?: string;
  readonly top?: readonly TopClass[];
}

export function statistics({ data }: FloatTensor): Pick<OutputSummary, "min" | "mean" | "max"> {
  if (data.length === 0) return {};
  let [min, max, sum] = [data[0], data[0], 0];
  for (let at = 0; at < data.length; at++) {
    min = Math.min(min, data[at]);
    max = Math.max(max, data[at]);
    sum += data[at];
  }
  return { min, mean: sum / data.length, max };
}

const fourDigits = (value: number): string => value.toPrecision(4);

export const outputColumns: Column<OutputSummary>[] = [
  { key: "name", title: "output", value: ({ name }) => name },
  { key: "shape", title: "shape", value: ({ shape }) => shapeText(shape) },
  { key: "min", title: "min", value: ({ min }) => min, show: fourDigits },
  { key: "mean", title: "mean", value: ({ mean }) => mean, show: fourDigits },
  { key: "max", title: "max", value: ({ max }) => max, show: fourDigits },
  { key: "file", title: "written to", value: ({ file }) => file },
];

export function classLines({ name, top = [] }: OutputSummary): string[] {
  if (top.length === 0) return [];
  const isBatch = top.some(({ sample }) => sample > 0);
  const columns: Column<TopClass>[] = [
    { key: "sample", title: "sample", value: ({ sample }) => (isBatch ? sample : undefined) },
    { key: "class", title: "class", value: (row) => row.class, show: String },
    { key: "label", title: "label", value: ({ label }) => label },
    { key: "score", title: "score", value: ({ score }) => score, show: fourDigits },
    {
      key: "probability",
      title: "probability",
      value: (row) => row.probability,
      show: (p) => `${figure(100 * p, 1)}%`,
    },
  ];
  return [`Top classes of ${name}:`, ...tableLines({ columns, rows: top }), ""];
}
