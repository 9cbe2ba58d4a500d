import { expect, test } from "vitest";
import { largestGap, train } from "../src/denoiser/train.js";

const STEPS = 90;
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

test("the denoiser learns, and learns the same on the host and on a chip", async () => {
  const host = await train({ target: "host" }, { steps: STEPS });
  const chip = await train({ target: "ipu2", tiles: 16 }, { steps: STEPS });
  for (const { losses, sample } of [host, chip]) {
    expect(mean(losses.slice(-5))).toBeLessThan(losses[0] / 2);
    const errorOf = (picture) => mean(picture.map((value, i) => (value - sample.clean[i]) ** 2));
    expect(errorOf(sample.denoised)).toBeLessThan(errorOf(sample.noisy) / 2);
  }
  expect(largestGap(host, chip)).toBeLessThan(0.01);
});
