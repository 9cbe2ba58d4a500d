import { compileConv, tuneConv } from "@tileconv/conv";
import { planConv, rankHostPlans, resolveParams } from "@tileconv/planner";
import { expect, test } from "vitest";
import { expectMatchesReference, padded } from "./host-support.js";

const channels = { inChannels: 2, outChannels: 2 };
const all = (rank, value) => Array(rank).fill(value);

test("outputs that meet only padding are filled in a few steps, at any rank", async () => {
  const params = { ...channels, inputShape: all(8, 1), kernelShape: all(8, 1), input: padded(all(8, 1)) };
  await expectMatchesReference(params, { threads: 1 });
  using conv = await compileConv(params, { threads: 1, weights: new Float32Array(4) });
  const { steps } = await conv.measure({ input: new Float32Array(2) }, { runs: 1 });
  expect(steps.find(({ name }) => name.endsWith("/fill"))?.codelets[0].vertices).toBe(16);
});

test("an input dilation with too many phases is refused", async () => {
  const dilated = (by) => ({ ...channels, inputShape: [2, 2], kernelShape: [1, 1], input: { dilation: by } });
  await expectMatchesReference(dilated([128, 128]), { threads: 1 });
  expect(() => planConv(dilated([1000, 1000]))).toThrow("makes 1000×1000 phases, and the host's limit is 16384");
  await expect(compileConv(dilated([1, 2 ** 20]))).rejects.toThrow("makes 1×1048576 phases");
});

test("a huge kernel dilation is left to the direct method", async () => {
  const params = { ...channels, inputShape: [5000], kernelShape: [3], kernel: { dilation: [2000] } };
  expect((await expectMatchesReference(params)).plan.method).toBe("direct");
  expect(planConv({ ...params, inputShape: [2 ** 24], kernel: { dilation: [2 ** 20] } }).method).toBe("direct");
});

test("a pinned plan that would take too long to compile is refused, and none of the planner's is", () => {
  const params = { inChannels: 3, outChannels: 3, batchSize: 3, inputShape: all(8, 7), kernelShape: all(8, 3) };
  const plans = rankHostPlans(resolveParams(params), { threads: 2 });
  for (const plan of plans) expect(planConv(params, { threads: 2, plan })).toEqual(plan);
  const pin = (changes) => () => planConv(params, { threads: 2, plan: { ...plans[0], ...changes } });
  expect(pin({ block: { rows: 32, channels: 256 } })).toThrow("its block holds 32×256 sums");
  const serial = { ...plans[0].serial, field: all(8, 2), kernel: all(8, 2) };
  expect(pin({ serial })).toThrow(/its serial steps cut 1\d axes .* the limit is 10/);
});

test("tuning refuses a layer that cannot fit before it makes operands", async () => {
  const params = { ...channels, inputShape: [2 ** 18, 2 ** 18], kernelShape: [1, 1] };
  await expect(tuneConv(params)).rejects.toThrow("the limit is 4 GiB");
});
