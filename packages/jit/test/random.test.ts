import { availableBackends, resolveBackend } from "@tileconv/jit";
import { test } from "vitest";
import { fuzzTimeout } from "../../../test/support/fuzz.js";
import { expectRandomKernelsToMatch } from "./support/differential.js";

test.each(availableBackends())(
  "random kernels on %s give the interpreter's bits",
  (name) => expectRandomKernelsToMatch(resolveBackend(name), 20),
  fuzzTimeout,
);
