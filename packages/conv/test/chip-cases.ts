import { resolveParams, usefulMacs } from "@tileconv/planner";
import { describe, test } from "vitest";
import { convCases, dataDir } from "../../../test/support/data.js";
import { expectCompiledMatches } from "./run-on-graph.js";

const isSmall = ({ params, options }) => options.tiles !== undefined && usefulMacs(resolveParams(params)) <= 3e5;

/** The quick suite takes the forward pass of every small shape, and the gradients of one in this many. */
const QUICK_GRADIENTS = 8;

/** The published test shapes on a chip: as they are for the forward pass, and unconstrained for the gradients. */
export function testChipCases(suite: "quick" | "slow") {
  const cases = (every: number) =>
    convCases().filter((each, i) => (isSmall(each) && i % every === 0) === (suite === "quick"));
  describe.skipIf(!dataDir)("published shapes on a chip", () => {
    test.each(cases(1))("$name", async ({ params, options }) => {
      await expectCompiledMatches(params, options);
    });
    describe.each(["inputGradient", "weightGradient"] as const)("%s", (pass) => {
      test.each(cases(QUICK_GRADIENTS))("$name", async ({ params, options: { constraints: _, tiles, ...options } }) => {
        await expectCompiledMatches(params, { ...options, pass, tiles: tiles && Math.max(16, tiles) });
      });
    });
  });
}
