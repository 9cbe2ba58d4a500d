import { describe, test, vi } from "vitest";
import { hasObjdump } from "../../../test/support/x86/disassemble.js";
import { expectMatchesInterpreter } from "./support/check.js";
import { randomNetwork, seeds } from "./support/random-network.js";

vi.mock("#native", () => import("../../../test/support/emulated-native.js"));

describe.skipIf(!hasObjdump)("with 16 lanes, emulated", () => {
  test.each(seeds(20))("network %i gives the interpreter's answer", (seed) =>
    expectMatchesInterpreter(randomNetwork(seed, { mostElements: 3000 }), [{ backend: "avx512", threads: 1 }]),
  );
});
