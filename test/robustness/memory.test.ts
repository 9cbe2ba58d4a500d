import { expect, test } from "vitest";
import { runScript } from "./script.js";

/**
 * The MiB that the process gains in the second half of `count` steps. The empty part of V8's heap is left out: it doubles
 * now and then, up to a fixed size, whatever is or is not retained.
 */
async function growth({ setup = "", step, count }) {
  const body = `
    ${setup};
    const settled = async () => {
      gc(); await pause(50); gc();
      const { rss, heapTotal, heapUsed } = process.memoryUsage();
      return (rss - heapTotal + heapUsed) / 2 ** 20;
    };
    let halfway;
    for (let i = 0; i < ${count}; i++) {
      if (i === ${count / 2}) halfway = await settled();
      ${step};
    }
    console.log((await settled()) - halfway)`;
  return Number.parseFloat(await runScript(body, { flags: ["--expose-gc"] }));
}

test("memory levels off over 10,000 runs", async () => {
  const setup = "const { conv, input } = await ones({ channels: 8, side: 34 }); const x = input(1)";
  expect(await growth({ setup, step: "await conv.run({ input: x })", count: 10_000 })).toBeLessThan(24);
});

test.each(["auto", "wasm"])("memory levels off over 1,000 cycles of different shapes on %s", async (backend) => {
  const step = `
    const { conv, input } = await ones({ backend: "${backend}", channels: 1 + (i % 13), side: 40 + (i % 79) });
    await conv.run({ input: input(1) });
    conv.dispose()`;
  expect(await growth({ step, count: 1000 })).toBeLessThan(40);
});

test("what is dropped without dispose is reclaimed, far beyond the 4 GiB that could be held at once", async () => {
  const body = `
    const params = { inChannels: 8, outChannels: 8, inputShape: [2000, 2000], kernelShape: [1, 1] };
    for (let i = 0; i < 60; i++) await compileConv(params, { layout: "channels-last" });
    await (await ones()).works();
    console.log("ok")`;
  expect(await runScript(body)).toBe("ok");
});
