import { matmulParams, profileConv } from "@tileconv/conv";
import type { Profile } from "@tileconv/engine";
import { chips, peakMacsPerTileCycle } from "@tileconv/target";
import { markdownTable } from "markdown-table";
import { median } from "simple-statistics";
import { percent, signedPercent, whole } from "./format.js";

type Type = "half" | "float";

const COLUMNS = [4, 16, 64, 256, 1024, 2048, 4096, 8192];

/**
 * TFLOP/s of `[m × m] · [m × n]` by PopLibs on hardware, for each n of `COLUMNS`. They are read, to about 5%, off the
 * plot in graphcore-research/sparsity-benchmarks (MIT licence). That it shows a Bow, with half partials for half, is
 * inferred from the rates.
 */
const MEASURED: readonly { type: Type; m: number; rates: readonly number[] }[] = [
  { type: "half", m: 1024, rates: [6, 20, 46, 89, 120, 153, 180, 206] },
  { type: "half", m: 2048, rates: [13, 44, 82, 134, 166, 200, 211, 229] },
  { type: "half", m: 4096, rates: [18, 61, 130, 175, 209, 223] },
  { type: "half", m: 8192, rates: [21, 72, 157, 223] },
  { type: "float", m: 1024, rates: [3.7, 11, 21, 34, 44, 50, 56, 57] },
  { type: "float", m: 2048, rates: [5.7, 18, 34, 45, 53, 57, 59, 60] },
  { type: "float", m: 4096, rates: [7.1, 22, 41, 53, 56, 57, 59] },
  { type: "float", m: 8192, rates: [7.7, 25, 49, 56, 54] },
];

function profileMatmul(target: keyof typeof chips, type: Type, m: number, n: number): Profile {
  const options = { target, partialsType: type, phase: "matmul", remapOutputTensor: false } as const;
  return profileConv(matmulParams({ m, k: m, n, inputType: type }), options);
}

const teraflops = (macs: number, { cycles, target }: Profile): number => (2 * macs * target.clockMHz) / cycles / 1e6;

/** Our rates for a Bow beside the measured ones. */
export function denseRates(): string {
  const errors: number[] = [];
  const rows = MEASURED.map(({ type, m, rates }) => {
    const cells = rates.map((measured, column) => {
      const ours = teraflops(m * m * COLUMNS[column], profileMatmul("bow", type, m, COLUMNS[column]));
      errors.push(ours / measured - 1);
      return `${ours.toFixed(measured < 10 ? 1 : 0)} (${measured})`;
    });
    return [`${type}, ${m}`, ...cells];
  });
  const head = ["Type, m = k", ...COLUMNS.map((n) => `n = ${n}`)];
  const summary = `Median error ${percent(median(errors.map(Math.abs)))}; median signed error ${signedPercent(median(errors))}.`;
  return `${markdownTable([head, ...rows], { align: [..."lrrrrrrrr"] })}\n\n${summary}`;
}

/** The share of `ipu2`'s peak that a profile reaches with so many multiply-accumulates. */
export function shareOfPeak(macs: number, cycles: number, types: Parameters<typeof peakMacsPerTileCycle>[1]): number {
  return macs / (cycles * chips.ipu2.tiles * peakMacsPerTileCycle(chips.ipu2, types));
}

/** A matmul large enough to approach the peak. */
export function largeMatmul(): string {
  const size = 4096;
  const rows = (["float", "half"] as const).map((type) => {
    const result = profileMatmul("ipu2", type, size, size);
    const share = shareOfPeak(size ** 3, result.cycles, { inputType: type, partialsType: type });
    return [
      type,
      whole(result.cycles),
      teraflops(size ** 3, result).toFixed(1),
      percent(share),
      whole(result.maxTileBytes),
    ];
  });
  const head = ["Operands and partials", "Cycles", "TFLOP/s", "Share of peak", "Fullest tile"];
  return markdownTable([head, ...rows], { align: [..."lrrrr"] });
}
