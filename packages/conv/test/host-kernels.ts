import { planConv } from "@tileconv/planner";
import { test } from "vitest";
import { around, expectMatchesReference, padded } from "./host-support.js";

/** The cases that follow from each kernel's block sizes, for one back end. */
export function testHostKernels({ backend, threads }) {
  const options = { backend, threads };
  const planFor = (params, method) => planConv(params, { ...options, constraints: { method } });
  const layer = (changes) => ({
    inChannels: 5,
    outChannels: 7,
    inputShape: [4, 5],
    kernelShape: [3, 3],
    input: padded([1, 1]),
    ...changes,
  });
  /** Small layers would otherwise stay on one thread. */
  const pinned = (params, plan) => {
    const partition = { groups: 1, batch: 1, field: [threads, 1], outChannels: 1 };
    return expectMatchesReference(params, { ...options, plan: { ...plan, partition } });
  };

  test.each(["direct", "winograd"])("%s, around the edges of its block", async (method) => {
    const plan = planFor(layer({ inChannels: 64, outChannels: 64, inputShape: [56, 56] }), method);
    for (const outChannels of around(plan.block.channels)) await pinned(layer({ outChannels }), plan);
    for (const width of around(plan.block.rows)) await pinned(layer({ inputShape: [3, width] }), plan);
    for (const inChannels of [1, 12, 13, 17, 67]) await pinned(layer({ inChannels, inputShape: [2, 3] }), plan);
  });

  test("depthwise, around the edges of its block", async () => {
    const depthwise = (changes) => layer({ inChannels: 1, outChannels: 1, groups: 3, ...changes });
    const plan = planFor(depthwise({ groups: 64, inputShape: [56, 56] }), "depthwise");
    for (const groups of around(plan.block.channels)) await pinned(depthwise({ groups }), plan);
    for (const width of around(plan.block.rows)) await pinned(depthwise({ inputShape: [3, width] }), plan);
    await pinned(
      depthwise({ outChannels: 3, kernelShape: [5, 7], inputShape: [9, 12], output: { stride: [2, 2] } }),
      plan,
    );
  });

  test("sums along the input, for few output channels", async () => {
    const base = planFor(layer({}), "direct");
    const plan = { ...base, vectorsAlong: "inChannels", block: { rows: 3, channels: 3 } };
    for (const outChannels of [1, 3, 4]) {
      for (const inChannels of [1, 5, 16, 50]) await pinned(layer({ inChannels, outChannels }), plan);
    }
  });

  test.each([2, 3, 4, 5, 6])("Winograd F(%i, 3), with whole and cut patches", async (size) => {
    const plan = { ...planFor(layer({}), "winograd"), patch: [size, size] };
    for (const side of [size, 2 * size + 1]) await pinned(layer({ inputShape: [side, side + size - 1] }), plan);
  });
}
