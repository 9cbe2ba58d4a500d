import { truncateSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { writeModel } from "../../apps/bench/src/onnx-writer.js";
import { Project, scratchFolder } from "../support/project.js";
import { root } from "../support/workspace.js";

// Each case is a line of docs/limits.md, tried in a process that reports the most memory that it ever held.
const project = new Project(scratchFolder()).linkPackages();
const MOST_MIB = 400;
project.write("peak.cjs", 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS >> 10));');

async function expectRefusal(args: string[], message: RegExp) {
  const printed = await project.node("--require", "./peak.cjs", ...args).catch((error) => error.message);
  expect(printed.match(/^error: .*/m)?.[0]).toMatch(message);
  expect(Number(printed.match(/^peak (\d+)/m)[1])).toBeLessThan(MOST_MIB);
}

describe("the library refuses", () => {
  project.write(
    "attempt.js",
    `import { compileNetwork, Network } from "@tileconv/nn";
    import { compileConv, planConv } from "tileconv";
    const layer = (changes) => ({ inChannels: 1, outChannels: 1, inputShape: [8], kernelShape: [1], ...changes });
    const softmax = (shape) => {
      const net = new Network();
      net.output("y", net.softmax(net.input({ name: "x", shape })));
      return compileNetwork(net);
    };
    try {
      await eval(process.argv[2]);
    } catch ({ message }) {
      console.error("error: " + message);
      process.exit(1);
    }`,
  );

  test.each([
    ["compileConv(layer(), { threads: 257 })", /256/],
    ["planConv(layer(), { target: { extends: 'ipu2', tiles: 16385 } })", /16384/],
    ["compileConv(layer({ inputShape: [2 ** 30] }))", /limit is 4 GiB/],
    ["compileConv(layer({ inputShape: [2 ** 30] }), { target: 'ipu2' })", /limit is 4 GiB/],
    ["compileConv(layer({ inputShape: Array(9).fill(1), kernelShape: Array(9).fill(1) }))", /limit is 8/],
    ["compileConv(layer({ input: { paddingUpper: [2 ** 31 - 8] } }))", /2147483647/],
    ["compileConv(layer({ output: { stride: [2 ** 20 + 1] } }))", /1048576/],
    ["compileConv(layer({ batchSize: 2 ** 20, inputShape: [2 ** 20 + 1] }))", /limit is 2\^40/],
    ["compileConv(layer({ inChannels: 2 ** 17, outChannels: 2 ** 17, inputShape: [2 ** 17] }))", /limit is 2\^50/],
    ["softmax(Array(17).fill(1))", /limit is 16/],
    ["softmax([2 ** 32 + 1])", /limit of 4294967296/],
    ["softmax([2 ** 31])", /4 GiB|4096 MiB/],
  ])("%s", (call, message) => expectRefusal(["attempt.js", call], message));
});

/** The start of a PNG that claims to be a square of this side. */
function pngClaiming(side: number) {
  const word = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const header = chunk("IHDR", Buffer.concat([word(side), word(side), Buffer.of(8, 2, 0, 0, 0)]));
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), header, chunk("IDAT", deflateSync(Buffer.alloc(64)))]);
}

describe("the command refuses", () => {
  const emptyMib = { "big.csv": 16, "big-target.json": 16, "big-plans.json": 256, "big.npy": 2047, "big.onnx": 2048 };
  for (const [name, mib] of Object.entries(emptyMib)) {
    project.write(name, "");
    truncateSync(join(project.folder, name), mib * 2 ** 20 + 1);
  }
  const [inputs, outputs] = [[{ name: "x", shape: [1, 3, "h", "w"] }], [{ name: "y" }]];
  project.write("relu.onnx", writeModel({ inputs, outputs, nodes: [{ op: "Relu", inputs: ["x"], outputs: ["y"] }] }));
  project.write("wide.png", pngClaiming(16_385));
  project.write("one.csv", "Layer,M,N,K\na,1,1,1\n");
  project.write("many.csv", `Layer,M,N,K\n${"a,1,1,1\n".repeat(10_001)}`);
  project.write("named.csv", `Layer,M,N,K\n${"a".repeat(1001)},1,1,1\n`);
  const values = Array.from({ length: 257 }, (_, i) => i + 1).join();

  test.each([
    ["plan big.csv", /16 MiB/],
    ["targets big-target.json", /16 MiB/],
    ["plan one.csv --plans big-plans.json", /256 MiB/],
    ["run relu.onnx --input big.npy", /2047 MiB/],
    ["run big.onnx --input wide.png", /2147483647/],
    ["run relu.onnx --input wide.png", /pixel/],
    ["plan many.csv", /10000 layers/],
    ["plan named.csv", /1000/],
    ["sweep one.csv --target ipu2 --vary tiles=MANY", /256/],
  ])("%s", (words, message) =>
    expectRefusal(
      [join(root, "packages/tileconv/dist/cli/bin.js"), ...words.replace("MANY", values).split(" ")],
      message,
    ),
  );
});
