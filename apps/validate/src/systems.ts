import { type Network, type ProfileNetworkOptions, profileNetwork, scaleSystem } from "@tileconv/nn";
import { indices } from "@tileconv/target";
import { markdownTable } from "markdown-table";
import { median } from "simple-statistics";
import { percent, signedPercent, whole } from "./format.js";
import { bert, clipText, swinLarge } from "./networks/attention.js";
import { efficientNetB4G16, resnet50 } from "./networks/convolutional.js";

/** One pipeline, with each scale at which it was measured. Rates are samples a second. docs/validation.md has the sources. */
export interface Setup {
  readonly name: string;
  network(): Network;
  readonly options: ProfileNetworkOptions;
  readonly runs: readonly (readonly [chips: number, microBatches: number, rate: number])[];
  /** Its rows held several short sequences each, so its rate means something only beside another such. */
  readonly isPacked?: boolean;
}

const C600 = { target: "ipu21", ioTiles: 64 } as const;
const RESNET_TRAINING = { pass: "training", recompute: true, availableMemoryProportion: 0.15 } as const;
const BASE = { layers: 12, width: 768 };

function pretraining(layers: number, firsts: readonly number[]): ProfileNetworkOptions {
  const [recompute, stages] = [indices(layers), firsts].map((some) => some.map((layer) => `encoder${layer}`));
  return {
    target: "bow",
    pass: "training",
    loss: "crossEntropy",
    classAxis: 2,
    optimiser: { kind: "adam" },
    streamState: true,
    recompute,
    stages,
  };
}

export const SETUPS: readonly Setup[] = [
  ...(
    [
      ["half", 4, 7062],
      ["half", 32, 13_542],
      ["quarter", 4, 7966],
      ["quarter", 32, 18_851],
    ] as const
  ).map(
    ([type, batch, rate]): Setup => ({
      name: `ResNet-50, ${type}, batch ${batch}`,
      network: () => resnet50(batch),
      options: { ...C600, type },
      runs: [[1, 1, rate]],
    }),
  ),
  ...(
    [
      ["half", 40, 0.4, 3134],
      ["quarter", 45, 0.6, 4464],
    ] as const
  ).map(
    ([type, batchSize, availableMemoryProportion, rate]): Setup => ({
      name: `BERT-Base, 384 tokens, ${type}, batch ${batchSize}`,
      network: () => bert({ ...BASE, batchSize, tokens: 384 }),
      options: { target: "ipu21", type, availableMemoryProportion },
      runs: [[1, 1, rate]],
      isPacked: true,
    }),
  ),
  {
    name: "Swin-Large, half, batch 2",
    network: () => swinLarge(2),
    options: { target: "ipu21", availableMemoryProportion: 0.2, use128BitConvUnitLoad: true },
    runs: [[1, 1, 315]],
  },
  {
    name: "CLIP's text encoder, half, batch 40",
    network: () => clipText(40),
    options: { target: "ipu21", ioTiles: 32, availableMemoryProportion: 0.8, use128BitConvUnitLoad: true },
    runs: [[1, 1, 7305]],
  },
  {
    name: "ResNet-50, batch 8",
    network: () => resnet50(8),
    options: { target: "ipu2", pass: "training", recompute: true },
    runs: [[4, 1, 3556]],
  },
  {
    name: "ResNet-50, batch 20",
    network: () => resnet50(20),
    options: { target: "ipu2", ...RESNET_TRAINING },
    runs: [
      [16, 10, 29_540],
      [64, 3, 108_000],
      [256, 2, 326_000],
    ],
  },
  {
    name: "ResNet-50, batch 20",
    network: () => resnet50(20),
    options: { target: "bow", ...RESNET_TRAINING },
    runs: [
      [16, 6, 42_029],
      [64, 2, 145_287],
      [256, 2, 456_906],
    ],
  },
  {
    name: "EfficientNet-B4, G16, batch 3",
    network: () => efficientNetB4G16(3),
    options: { target: "bow", pass: "training", recompute: true, stages: 2, availableMemoryProportion: 0.4 },
    runs: [
      [16, 256, 9000],
      [256, 16, 122_665],
    ],
  },
  {
    name: "BERT-Large, 128 tokens, batch 8",
    network: () => bert({ layers: 24, width: 1024, batchSize: 8, tokens: 128, masked: 20 }),
    options: pretraining(24, [3, 10, 17]),
    runs: [
      [16, 2048, 5179],
      [64, 512, 19_353],
    ],
  },
  {
    name: "BERT-Base, 128 tokens, batch 32",
    network: () => bert({ ...BASE, batchSize: 32, tokens: 128, masked: 20 }),
    options: pretraining(12, [0, 4, 8]),
    runs: [[16, 512, 15_911]],
  },
];

export interface SystemRow {
  readonly setup: Setup;
  readonly chips: number;
  readonly measured: number;
  readonly modelled: number;
  /** The share of its memory that the fullest tile needs. */
  readonly fullness: number;
  readonly wattsPerChip: number;
}

export function modelSystem(setup: Setup): SystemRow[] {
  const profile = profileNetwork(setup.network(), {
    type: "half",
    partialsType: "half",
    microBatches: setup.runs[0][1],
    ...setup.options,
  });
  return setup.runs.map(([chips, microBatches, measured]) => {
    const { samplesPerSecond, energy, seconds } = scaleSystem(profile, { chips, microBatches });
    return {
      setup,
      chips,
      measured,
      modelled: samplesPerSecond,
      fullness: profile.maxTileBytes / profile.target.tileMemoryBytes,
      wattsPerChip: energy.joules / seconds / chips,
    };
  });
}

const errorOf = (row: SystemRow): number => row.modelled / row.measured - 1;
const relativeError = (row: SystemRow, base: SystemRow): number => (1 + errorOf(row)) / (1 + errorOf(base)) - 1;
const trains = ({ setup }: SystemRow): boolean => setup.options.pass === "training";

/** The sizes of the errors, by kind. Scaling is that of the gain over the fewest chips, up to 64. */
export function systemErrors(rows: readonly SystemRow[]): Record<"inference" | "training" | "scaling", number[]> {
  const [packed, ...others] = rows.filter(({ setup }) => setup.isPacked);
  const scaling = rows.flatMap((row) => {
    const base = rows.find(({ setup }) => setup === row.setup) as SystemRow;
    return row !== base && row.chips <= 64 ? relativeError(row, base) : [];
  });
  const inference = [
    ...rows.filter((row) => !trains(row) && !row.setup.isPacked).map(errorOf),
    ...others.map((row) => relativeError(row, packed)),
  ];
  return {
    inference: inference.map(Math.abs),
    training: rows.filter(trains).map(errorOf).map(Math.abs),
    scaling: scaling.map(Math.abs),
  };
}

export function systemTables(rows: readonly SystemRow[]): string {
  const packed = rows.find(({ setup }) => setup.isPacked);
  const error = (row: SystemRow): string =>
    !packed || !row.setup.isPacked
      ? signedPercent(errorOf(row))
      : row === packed
        ? ""
        : `${signedPercent(relativeError(row, packed))} in the ratio`;
  const each = rows.map((row) => [
    row.setup.name,
    trains(row) ? "training" : "inference",
    `${row.chips} ${row.setup.options.target}`,
    whole(row.measured),
    whole(row.modelled),
    error(row),
    `${whole(100 * row.fullness)}%`,
    whole(row.wattsPerChip),
  ]);
  const summary = Object.entries(systemErrors(rows)).flatMap(([kind, errors]) =>
    errors.length > 0 ? [[kind, percent(median(errors)), percent(Math.max(...errors))]] : [],
  );
  const headings = ["Network", "Work", "Chips", "Measured", "Modelled", "Error", "Fullest tile", "Estimated W a chip"];
  return [
    markdownTable([headings, ...each], { align: [..."lllrrrrr"], alignDelimiters: false }),
    markdownTable([["Errors", "Median", "Worst"], ...summary], { align: [..."lrr"], alignDelimiters: false }),
    "Assumed: the rates and latencies of links, the all-reduce's step, streaming memory's rate, and the sizes of code. None is fitted to these rows.",
  ].join("\n\n");
}
