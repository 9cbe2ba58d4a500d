import type { Steps } from "@tileconv/engine";
import { resolveBackend } from "@tileconv/jit";
import type { HostTarget, Target } from "@tileconv/target";
import type { Definition } from "../network/node.js";
import type { Settings } from "../settings.js";
import { attendByHeads } from "./attention.js";
import { useByteProducts } from "./byte-products.js";
import { useGates, useGelus } from "./factors.js";
import { foldScales } from "./fold-scales.js";
import { fuseEpilogues } from "./fuse-epilogues.js";
import { fuseMaps } from "./fuse-maps.js";
import { fuseRows, sumSquares } from "./fuse-rows.js";
import { expandPadding, foldPadding } from "./padding.js";
import { skipUnreadRows } from "./skip-rows.js";
import { softmaxAsWeights, softmaxByReciprocal } from "./softmax.js";
import { stageReductions } from "./stage-reductions.js";
import { bandWideChains } from "./wide-chains.js";

/** The passes between a network as it was written and its lowering, in order. */
export function* optimise(definition: Definition, settings?: Settings): Steps<Definition> {
  const target = settings?.target;
  const only = (kind: Target["kind"], ...some: ((definition: Definition) => Definition)[]) =>
    target?.kind === kind ? some : [];
  // A pinned plan is for a whole layer.
  const inPieces = (pass: (definition: Definition, host: HostTarget) => Definition) =>
    settings?.plans.size ? [] : only("host", (given) => pass(given, target as HostTarget));
  const passes = [
    ...inPieces(attendByHeads),
    expandPadding,
    foldPadding,
    ...only("host", (given) => useByteProducts(given, resolveBackend(settings?.conv.backend), settings?.constantCache)),
    skipUnreadRows,
    foldScales,
    ...only("chip", softmaxByReciprocal),
    ...only("host", softmaxAsWeights, useGates, sumSquares, stageReductions),
    fuseMaps,
    ...only("host", useGelus),
    fuseEpilogues,
    ...only("host", fuseRows),
    ...inPieces(bandWideChains),
  ];
  let current = definition;
  for (const pass of passes) {
    current = pass(current);
    yield;
  }
  return current;
}
