import { resolveParams, usefulMacs } from "@tileconv/planner";
import { describe, test } from "vitest";
import { convCases, dataDir } from "../../../test/support/data.js";
import { expectMatchesReference } from "./run-on-graph.js";

const isLarge = ({ params, options }) => options.tiles === undefined || usefulMacs(resolveParams(params)) > 2e6;

/** The published test shapes on a chip: as they are for the forward pass, and unconstrained for the gradients. */
export function testChipCases(size: "small" | "large") {
  const cases = convCases().filter((each) => isLarge(each) === (size === "large"));
  describe.skipIf(!dataDir)(`${size} published shapes on a chip`, () => {
    test.each(cases)("$name", async ({ params, options }) => {
      await expectMatchesReference(params, options);
    });
    describe.each(["inputGradient", "weightGradient"] as const)("%s", (pass) => {
      test.each(cases)("$name", async ({ params, options: { constraints: _, tiles, ...options } }) => {
        await expectMatchesReference(params, { ...options, pass, tiles: tiles && Math.max(16, tiles) });
      });
    });
    if (!dataDir) test("need the data folder");
  });
}
