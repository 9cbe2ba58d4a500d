import { describe, vi } from "vitest";
import { hasObjdump } from "../../../test/support/x86/disassemble.js";
import { basicCases } from "./basic-cases.js";

vi.mock("#native", () => import("../../../test/support/emulated-native.js"));

describe.skipIf(!hasObjdump)("on emulated AVX-512", () => basicCases("avx512"));
