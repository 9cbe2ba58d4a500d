import { MAX_WINOGRAD_POINTS } from "@tileconv/codelets";
import type { HostTarget } from "@tileconv/target";
import { ceilDiv, indices, product } from "../integers.js";
import type { FullConvParams } from "../params.js";
import { type HostDimension, hostDimensions, takesPatches } from "./phases.js";
import type { HostSchedule } from "./plan.js";
import type { HostProblem } from "./workload.js";

/** The choices that decide which kernels run. */
export type KernelChoice = Pick<HostSchedule, "method" | "vectorsAlong" | "block" | "patch">;

/**
 * How much the transforms along one axis magnify the rounding of the sums between them, by their number of points.
 * Measured on uniform random data, and rounded up.
 */
const ERROR_GROWTH = [1, 1, 1.1, 1.2, 2.1, 2.5, 5.4, 5.8];
/** The error of a plain sum of n terms is this times the root of n; the transforms round as much as 40 more terms. */
const ERROR_PER_ROOT_TERM = 3.2e-8;
const TRANSFORM_TERMS = 40;
/** The promise is 5e-5. The margin is for data that is less kind than random. */
const MAX_EXPECTED_ERROR = 3e-5;
/** Each phase has kernels of its own, so very many would take long to compile. */
const MAX_WINOGRAD_PHASES = 64;

const mostTaps = ({ phases }: HostDimension): number => phases.reduce((n, { taps }) => Math.max(n, taps.count), 1);

/** The register blocks with the most rows for their width. The held side, and one operand in flight, need registers. */
function productBlocks(target: HostTarget, channels: number): HostSchedule["block"][] {
  const { vectorLanes: lanes, vectorRegisters, fusedMultiplyAdd } = target;
  const free = vectorRegisters - (fusedMultiplyAdd ? 1 : 2);
  const widths = [1, 2, 3, 4, 6, 8].filter((vectors, i) => i === 0 || vectors <= ceilDiv(channels, lanes));
  return widths.flatMap((vectors) => {
    const rows = indices(15).findLast((rows) => rows * vectors + Math.min(rows, vectors) <= free);
    return rows ? [{ rows, channels: vectors * lanes }] : [];
  });
}

function dotBlocks({ vectorRegisters }: HostTarget, channels: number): HostSchedule["block"][] {
  const width = ceilDiv(channels, ceilDiv(channels, 4));
  return [{ rows: Math.max(1, Math.min(8, Math.floor((vectorRegisters - 2 - width) / width))), channels: width }];
}

function depthwiseBlocks({ vectorLanes, vectorRegisters }: HostTarget, taps: number): HostSchedule["block"][] {
  const sums = Math.max(2, vectorRegisters - 2 - Math.min(taps, 5));
  return [1, 2].map((vectors) => ({ rows: Math.min(14, Math.floor(sums / vectors)), channels: vectors * vectorLanes }));
}

/** Why Winograd cannot use patches of these sizes, if it cannot. */
export function patchFault(params: FullConvParams, patch: readonly number[]): string | undefined {
  const dimensions = hostDimensions(params, patch);
  if (dimensions.length !== 2) return `Winograd needs a field of one or two dimensions, not ${dimensions.length}`;
  const points = dimensions.map((dimension, d) => patch[d] + mostTaps(dimension) - 1);
  if (points.some((count) => count > MAX_WINOGRAD_POINTS)) {
    return `Winograd would need ${points.join("×")} points, and the limit is ${MAX_WINOGRAD_POINTS} a side`;
  }
  const phases = product(dimensions.map(({ phases }) => phases.length));
  return phases > MAX_WINOGRAD_PHASES ? `its dilation makes ${phases} phases, too many for Winograd` : undefined;
}

/** The patches that keep the promised accuracy. If Winograd is `demanded`, the smallest is offered whatever it gains. */
function patches(params: FullConvParams, dimensions: readonly HostDimension[], demanded: boolean): number[][] {
  if (dimensions.length !== 2) return [];
  const taps = dimensions.map(mostTaps);
  const [down, across] = dimensions.map(({ phases }, d) => {
    const outputs = phases.reduce((most, phase) => Math.max(most, takesPatches(phase) ? phase.outputs.count : 1), 1);
    const most = Math.max(1, Math.min(outputs, MAX_WINOGRAD_POINTS + 1 - taps[d]));
    // Of the sizes that take equally many patches, only the smallest is worth trying.
    return indices(most)
      .map((i) => i + 1)
      .filter((size) => (size === 1 ? most === 1 : size === 2 || ceilDiv(outputs, size) < ceilDiv(outputs, size - 1)));
  });
  const error = (patch: number[]): number =>
    ERROR_PER_ROOT_TERM *
    Math.sqrt(params.inChannels + TRANSFORM_TERMS) *
    product(patch.map((size, d) => (size > 1 ? ERROR_GROWTH[size + taps[d] - 2] : 1)));
  const possible = down.flatMap((y) => across.map((x) => [y, x])).filter((patch) => !patchFault(params, patch));
  const useful = possible.filter((patch) => product(patch) > 1 && error(patch) <= MAX_EXPECTED_ERROR);
  return useful.length === 0 && demanded ? possible.slice(0, 1) : useful;
}

/** Every method and register block that could serve a problem; only those of `method`, if it is given. */
export function kernelChoices({ params, target }: HostProblem, method: string | undefined): KernelChoice[] {
  const dimensions = hostDimensions(params);
  const patch = dimensions.map(() => 1);
  const channels = Math.max(1, params.outChannels);
  const blocks = productBlocks(target, channels);
  const choices: KernelChoice[] = blocks.map((block) => ({
    method: "direct",
    vectorsAlong: "outChannels",
    block,
    patch,
  }));
  if (channels < target.vectorLanes) {
    for (const block of dotBlocks(target, channels))
      choices.push({ method: "direct", vectorsAlong: "inChannels", block, patch });
  }
  if (params.inChannels === 1) {
    for (const block of depthwiseBlocks(target, mostTaps(dimensions[dimensions.length - 1]))) {
      choices.push({ method: "depthwise", vectorsAlong: "groups", block, patch });
    }
  }
  for (const patch of patches(params, dimensions, method === "winograd")) {
    for (const block of blocks.slice(0, 4))
      choices.push({ method: "winograd", vectorsAlong: "outChannels", block, patch });
  }
  return choices.filter((choice) => method === undefined || choice.method === method);
}
