import { readFileSync } from "node:fs";
import { type FullConvParams, resolveParams } from "@tileconv/planner";
import * as v from "valibot";

export const WORKLOADS = ["conv-training", "matmul-training", "matmul-accumulate"] as const;
export const CHIPS = ["ipu1", "ipu2"] as const;

export type Workload = (typeof WORKLOADS)[number];
export type ChipName = (typeof CHIPS)[number];

export interface Figures {
  readonly cycles: number;
  readonly totalBytes: number;
  readonly maxTileBytes: number;
}

/** A layer, and what Graphcore's simulator gave for it on each chip. */
export interface ReferenceLayer {
  readonly name: string;
  readonly workload: Workload;
  readonly params: FullConvParams;
  readonly simulator: Readonly<Record<ChipName, Figures>>;
}

const amount = v.pipe(v.number(), v.gtValue(0));
const figures = v.object({ cycles: amount, totalBytes: amount, maxTileBytes: amount });
const line = v.looseObject({
  name: v.string(),
  workload: v.picklist(WORKLOADS),
  forwardMacs: v.number(),
  mk1: figures,
  mk2: figures,
  inChannels: v.number(),
  outChannels: v.number(),
  inputShape: v.array(v.number()),
  kernelShape: v.array(v.number()),
});

/** Reads a JSON Lines file of layers. A bad line is reported with its number. */
export function readReference(path: string): ReferenceLayer[] {
  return readFileSync(path, "utf8")
    .split("\n")
    .flatMap((text, index) => {
      if (text.trim() === "") return [];
      try {
        const { workload, forwardMacs: _, mk1, mk2, ...params } = v.parse(line, JSON.parse(text.trim()));
        return [{ name: params.name, workload, params: resolveParams(params), simulator: { ipu1: mk1, ipu2: mk2 } }];
      } catch (error) {
        throw new Error(`${path}, line ${index + 1}: ${(error as Error).message}`);
      }
    });
}
