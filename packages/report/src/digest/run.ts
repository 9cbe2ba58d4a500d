import { type Profile, type ProfileLayer, profileLayers } from "@tileconv/engine";
import { type FullConvParams, type Pass, type Plan, resolveParams, tensorShapes, usefulMacs } from "@tileconv/planner";
import { elementBytes, peakMacsPerTileCycle } from "@tileconv/target";
import { share, sum } from "../figures.js";
import type { ReportLayer, ReportRun } from "../input.js";
import type { LayerData, RunData } from "../page-data.js";
import { findingsOf } from "./findings.js";
import { joinProfiles } from "./join.js";
import { digestPlan, partialsTypeOf } from "./plan.js";

function describe(params: FullConvParams): string {
  const { batchSize, groups, inChannels, outChannels, inputShape, kernelShape, kernel, output } = params;
  const steps = (label: string, sizes: readonly number[]): string | false =>
    sizes.some((size) => size > 1) && `${label} ${new Set(sizes).size > 1 ? sizes.join("×") : sizes[0]}`;
  const parts = [
    inputShape.length > 0 && `${kernelShape.join("×")} on ${inputShape.join("×")}`,
    `${groups * inChannels}→${groups * outChannels}`,
    steps("stride", output.stride),
    steps("dilation", kernel.dilation),
    steps("groups", [groups]),
    steps("batch", [batchSize]),
  ];
  return parts.filter(Boolean).join(", ");
}

function operandBytesOf(params: FullConvParams): number {
  const { input, weights, output } = tensorShapes(params);
  const elements = (shape: readonly number[]): number => shape.reduce((product, size) => product * size, 1);
  return (
    sum([input, weights], elements) * elementBytes(params.inputType) +
    elements(output) * elementBytes(params.outputType)
  );
}

function digestLayer(run: ReportRun, profile: Profile, layer: ProfileLayer, given?: ReportLayer): LayerData {
  const params = given?.params && resolveParams(given.params);
  const ownPass: Pass = given?.kind === "convTranspose" ? "inputGradient" : "forward";
  const plans = Object.entries(given?.plans ?? (given?.plan ? { [ownPass]: given.plan } : {})) as [Pass, Plan][];
  const passes = Math.max(1, plans.length);
  const types = run.types ?? {
    inputType: params?.inputType ?? "float",
    partialsType: plans.length > 0 ? partialsTypeOf(plans[0][1]) : "float",
  };
  const { tiles } = (given?.profile ?? profile).target;
  const steps = layer.steps.map((index) => profile.steps[index]);
  const mean = (key: "activeTiles" | "balance"): number =>
    share(
      sum(steps, (step) => step[key] * step.cycles),
      layer.cycles,
    );
  return {
    ...layer,
    description: params ? describe(params) : (given?.kind ?? ""),
    macs: given?.macs ?? (params ? passes * usefulMacs(params) : 0),
    peakMacsPerCycle: run.target.kind === "chip" ? tiles * peakMacsPerTileCycle(run.target, types) : undefined,
    operandBytes: params ? passes * operandBytesOf(params) : 0,
    activeTiles: mean("activeTiles"),
    balance: mean("balance"),
    plans: plans.map(([pass, plan]) => digestPlan(plan, pass, params)),
  };
}

function layersOf(run: ReportRun): { profile: Profile; layers: LayerData[] } {
  const { profile, layers: given = [] } = run;
  if (profile) {
    const byName = new Map(given.map((layer) => [layer.name, layer]));
    const layers = profileLayers(profile, [...byName.keys()]);
    return { profile, layers: layers.map((layer) => digestLayer(run, profile, layer, byName.get(layer.name))) };
  }
  if (given.length === 0) throw new TypeError("a report's run has neither a profile nor layers, and needs one of them");
  const joined = joinProfiles(
    given.map(({ name, profile: own }) => {
      if (!own) throw new TypeError(`layer ${JSON.stringify(name)} has no profile, and needs one unless the run has`);
      return { name, profile: own };
    }),
  );
  return { ...joined, layers: joined.layers.map((layer, i) => digestLayer(run, joined.profile, layer, given[i])) };
}

/** Works out all that the page shows of a run. */
export function digestRun(run: ReportRun): RunData {
  const { target } = run;
  const { profile, layers } = layersOf(run);
  return {
    name: run.name ?? target.name,
    separate: !run.profile,
    exchangeBytesPerCycle: target.kind === "chip" ? profile.target.tiles * target.exchangeBytesPerCycle : undefined,
    profile,
    layers,
    findings: findingsOf(profile, layers),
  };
}
