import { describe, test, vi } from "vitest";
import { hasObjdump } from "../../../test/support/x86/disassemble.js";
import { expectExact, layer } from "./run.js";

vi.mock("#native", () => import("../../../test/support/emulated-native.js"));

describe.skipIf(!hasObjdump)("on emulated AVX-512", () => {
  test.each([4, 20])("blocks of %i channels", (block) => {
    const params = layer({ inputType: "half", inChannels: 2 * block, outChannels: block, inputShape: [3, 2] });
    const choices = { inChansPerGroup: block, outChansPerGroup: block, inGroupTiles: 2, replicateKernel: true };
    return expectExact(params, { backend: "avx512", tiles: 2, choices });
  });
});
