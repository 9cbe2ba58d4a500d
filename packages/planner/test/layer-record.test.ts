import { planConv } from "@tileconv/planner";
import { expect, test } from "vitest";

const params = { inputType: "half", inChannels: 16, outChannels: 16, inputShape: [8, 8], kernelShape: [3, 3] };
const record = { ...params, tiles: 2, partialsType: "half", method: "hmac", serialSplit: { outChannels: 2 } };

test("a record's own choices apply on a chip, unless the options say otherwise", () => {
  const constraints = { method: "hmac", serialSplit: { outChannels: 2 } };
  const options = { target: "ipu2", tiles: 2, partialsType: "half", constraints };
  expect(planConv(record, { target: "ipu2" })).toEqual(planConv(params, options));
  expect(planConv(record, { target: "ipu2", tiles: 1, constraints: { method: "amp" } })).toMatchObject({
    method: "amp",
    tilesUsed: 1,
  });
});

test("the host passes over them", () => {
  expect(planConv(record)).toEqual(planConv(params));
});
