import { compile } from "@tileconv/engine";
import { Graph, sequence } from "@tileconv/graph";
import { availableBackends } from "@tileconv/jit";
import { expect, test } from "vitest";
import { expectMatchesReference, padded } from "./host-support.js";

/** Holds addresses, and never touches the memory behind them. */
function ballast(mebibytes) {
  const graph = new Graph({ threads: 1 });
  graph.addInput("x", graph.addVariable({ name: "x", shape: [mebibytes, 2 ** 18] }));
  return compile(graph, sequence([]));
}

test("addresses that are negative as 32-bit integers work, up to the end of memory", { timeout: 60_000 }, async () => {
  const params = { inChannels: 19, outChannels: 21, inputShape: [43, 45], kernelShape: [3, 3], input: padded([1, 1]) };
  using _ = await ballast(4090);
  await expect(ballast(8)).rejects.toThrow("out of memory: 8 MiB more is needed");
  for (const backend of availableBackends()) {
    for (const method of ["direct", "winograd"]) {
      await expectMatchesReference(params, { backend, threads: 2, constraints: { method } });
    }
  }
});
