import type { Definition } from "../network/node.js";
import { foldScales } from "./fold-scales.js";
import { fuseEpilogues } from "./fuse-epilogues.js";
import { fuseMaps } from "./fuse-maps.js";
import { expandPadding, foldPadding } from "./padding.js";
import { prune } from "./rewrite.js";
import { skipUnreadRows } from "./skip-rows.js";
import { stageReductions } from "./stage-reductions.js";

/** The passes between a network as it was written and its lowering, in order. */
export function optimise(definition: Definition): Definition {
  const passes = [
    prune,
    expandPadding,
    foldPadding,
    skipUnreadRows,
    foldScales,
    stageReductions,
    fuseMaps,
    fuseEpilogues,
  ];
  return passes.reduce((current, pass) => pass(current), definition);
}
