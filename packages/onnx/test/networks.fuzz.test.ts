import fc from "fast-check";
import { describe, test } from "vitest";
import { fuzzSettings, fuzzTimeout } from "../../../test/support/fuzz.js";
import { hasPeers } from "../../../test/support/peers.js";
import { backends, expectLikePeer } from "./support/compare.js";
import { randomNetwork } from "./support/random-network.js";

/** Rounding adds up over some thirty layers, Winograd's among them; a misplaced element is far beyond this. */
const TOLERANCE = 3e-4;

describe.skipIf(!hasPeers)("random networks agree with onnxruntime", { timeout: fuzzTimeout }, () => {
  const holdOn = (variants, quickRuns) => {
    const holds = (seed) => expectLikePeer(randomNetwork, seed, variants(seed), TOLERANCE);
    return fc.assert(fc.asyncProperty(fc.noShrink(fc.noBias(fc.nat())), holds), fuzzSettings(quickRuns));
  };

  test("on every back end", () =>
    holdOn((seed) => backends.map((backend, index) => ({ backend, threads: 1 + ((seed + index) % 3) })), 30));

  test("on a modelled chip", () => holdOn((seed) => [{ target: "ipu2", tiles: [8, 13, 32][seed % 3] }], 5));
});
