import { describe, test, vi } from "vitest";
import { hasPeers } from "../../../test/support/peers.js";
import { hasObjdump } from "../../../test/support/x86/disassemble.js";
import { cases } from "./cases/index.js";
import { expectLikePeer } from "./support/compare.js";
import { testConformance } from "./support/conformance.js";
import { smallNetwork } from "./support/random-network.js";

vi.mock("#native", () => import("../../../test/support/emulated-native.js"));

// The other suites reach AVX-512 only on a processor that has it.
describe.skipIf(!hasObjdump || !hasPeers)("on emulated AVX-512", { timeout: 600_000 }, () => {
  const variants = [{ backend: "avx512", threads: 1 }];

  testConformance(variants);

  test.each(Object.keys(cases))("%s agrees with onnxruntime", async (op) => {
    for (let seed = 0; seed < 7; seed++) await expectLikePeer(cases[op], seed, variants);
  });

  test("random networks agree with onnxruntime", async () => {
    for (let seed = 0; seed < 40; seed++) await expectLikePeer(smallNetwork, seed, variants, 3e-4);
  });
});
