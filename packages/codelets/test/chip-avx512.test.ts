import { describe, test, vi } from "vitest";
import { hasObjdump } from "../../../test/support/x86/disassemble.js";
import { expectConvolves, kernelCases } from "./chip-tester.js";

vi.mock("#native", () => import("../../../test/support/emulated-native.js"));

describe.skipIf(!hasObjdump)("on emulated AVX-512", () => {
  test.each(kernelCases)("$codelet.name $grouping convolves", (vertex) => expectConvolves(vertex, "avx512"));
});
