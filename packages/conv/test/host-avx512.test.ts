import { describe, vi } from "vitest";
import { hasObjdump } from "../../../test/support/x86/disassemble.js";
import { testHostKernels } from "./host-kernels.js";

vi.mock("#native", () => import("../../../test/support/emulated-native.js"));

describe.skipIf(!hasObjdump)("emulated AVX-512", () => testHostKernels({ backend: "avx512", threads: 1 }));
