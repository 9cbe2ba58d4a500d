import { spawn } from "node:child_process";
import { once } from "node:events";
import { parse } from "csv-parse/sync";
import { planConv, profileConv, profileModel } from "tileconv";
import { describe, expect, test } from "vitest";
import { floats, writeModel } from "../../../apps/bench/src/onnx-writer.js";
import { bin, workspace } from "./command.js";

const first = { inChannels: 16, outChannels: 16, inputShape: [12, 10], kernelShape: [3, 3] };
const second = { inChannels: 8, outChannels: 4, inputShape: [9, 9], kernelShape: [1, 1], output: { stride: [2, 2] } };
const chip = { target: "ipu2", tiles: 8 };
const CHIP = "--target ipu2 --tiles 8";
const HOSTILE = ["</script><img src=x onerror=alert(1)>", "=1+1", "\x1b[2Jwipe"];

const network = writeModel({
  inputs: [{ name: "x", shape: ["batch", 4, "height", "width"] }],
  outputs: [{ name: "y" }],
  initializers: { w: floats(new Array(288).fill(1), [8, 4, 3, 3]), v: floats(new Array(64).fill(1), [8, 2, 2, 2]) },
  nodes: [
    { op: "Conv", name: "down", inputs: ["x", "w"], outputs: ["a"] },
    { op: "MaxPool", name: "pool", inputs: ["a"], outputs: ["b"], attributes: { kernel_shape: [2, 2] } },
    { op: "ConvTranspose", name: "up", inputs: ["b", "v"], outputs: ["y"], attributes: { strides: [2, 2] } },
  ],
});

const { run, json, attempt, refusal, read, write, folder } = workspace({
  "net.csv": "name,inChannels,outChannels,inputShape,kernelShape,stride\nfirst,16,16,12x10,3,1\nsecond,8,4,9x9,1,2\n",
  "hostile.json": JSON.stringify(HOSTILE.map((name) => ({ name, ...second }))),
  "wide.json": JSON.stringify({ extends: "ipu2", name: "wide", exchangeBytesPerCycle: 16 }),
  "tiny.json": JSON.stringify({ extends: "ipu2", tileMemoryBytes: 1024 }),
  "slip.json": JSON.stringify({ extends: "ipu2", clockMhz: 1 }),
  "net.onnx": network,
});

describe("plan", () => {
  test("gives the library's plans and their total", () => {
    const result = json(`plan net.csv ${CHIP}`);
    const plans = [first, second].map((params) => planConv(params, chip));
    expect(result).toMatchObject({ formatVersion: 1, cycles: plans[0].cost.cycles + plans[1].cost.cycles });
    expect(result.layers.map(({ name, plan }) => [name, plan])).toEqual([
      ["first", plans[0]],
      ["second", plans[1]],
    ]);
  });

  test("takes one layer and the planner's options from flags", () => {
    const layer = "--in-channels 16 --out-channels 16 --input-shape 12x10 --kernel-shape 3 --batch 2 --type half";
    const options = "--partials-type half --pass inputGradient --method hmac --option enableConvDithering=true";
    const { layers } = json(`plan ${layer} ${CHIP} ${options} --constraints {"batchSplit":2}`);
    const constraints = { method: "hmac", batchSplit: 2 };
    expect(layers[0].plan).toEqual(
      planConv(
        { ...first, batchSize: 2, inputType: "half" },
        { ...chip, partialsType: "half", pass: "inputGradient", enableConvDithering: true, constraints },
      ),
    );
  });

  test("finds a network's layers, and a transposed one is an input gradient", () => {
    const { layers } = json(`plan net.onnx --shape 1x4x8x8 --batch 3 ${CHIP}`);
    expect(layers.map(({ name, params }) => [name, params.batchSize])).toEqual([
      ["down", 3],
      ["up", 3],
    ]);
    expect(layers[1].plan).toEqual(planConv(layers[1].params, { ...chip, pass: "inputGradient" }));
  });

  test("explains its choice", () => {
    const { stdout } = run(`plan net.csv --layer first ${CHIP} --explain`);
    expect(stdout).toMatch(/Convolving +[\d,]+/);
    expect(stdout).toMatch(/hmac .* more cycles/);
    expect(stdout).toMatch(/vmac: /);
  });

  test("saved plans are replayed, and costed for the new target", () => {
    run(`plan net.csv ${CHIP} --pass training --method hmac --save plans.json`);
    const saved = JSON.parse(String(read("plans.json"))).layers[0].plans.weightGradient;
    const replayed = json("plan net.csv --target wide.json --pass training --plans plans.json").layers[0].plans;
    expect(replayed.weightGradient).toMatchObject({ method: "hmac", partition: saved.partition });
    expect(replayed.weightGradient.cost.cycles).toBeLessThan(saved.cost.cycles);
    const profiled = json(`profile net.csv ${CHIP} --pass training --plans plans.json`);
    expect(profiled.layers[0].plans.weightGradient).toEqual(saved);
  });
});

describe("profile", () => {
  test("gives the library's figures for each layer, and can be compared with another", () => {
    const before = json(`profile net.csv ${CHIP}`);
    const { cycles, maxTileBytes, steps } = profileConv(first, chip);
    expect(before.layers[0]).toMatchObject({ name: "first", cycles, maxTileBytes, profile: { steps } });
    write("before.json", JSON.stringify(before));
    const rows = parse(run("profile net.csv -t wide.json --tiles 8 --compare before.json --csv").stdout, {
      columns: true,
    });
    expect(rows[0]).toMatchObject({ name: "first", baselineCycles: String(cycles) });
    expect(Number(rows[0].speedUp)).toBeGreaterThan(1);
    expect(json("profile before.json")).toEqual(before);
  });

  test("costs a network as a whole", () => {
    const { cycles, layers } = json(`profile net.onnx --shape 1x4x8x8 ${CHIP}`);
    expect(cycles).toBe(profileModel(network, { ...chip, shapes: { x: [1, 4, 8, 8] } }).cycles);
    expect(layers.map(({ name }) => name)).toEqual(expect.arrayContaining(["down", "pool", "up"]));
  });

  test("says what does not fit", () => {
    expect(run("profile net.csv -t tiny.json --tiles 8").stdout).toMatch(/It does not fit: tile \d needs .* in first/);
  });

  test.each(["net.csv --pass training", "net.onnx --shape 1x4x8x8"])("measures %s on the host", (words) => {
    const { target, layers } = json(`profile ${words} --threads 1 --html host.html`);
    expect(target).toMatchObject({ kind: "host", tiles: 1 });
    expect(layers.filter(({ macs }) => macs > 0).length).toBe(words.includes("training") ? 6 : 2);
    expect(String(read("host.html"))).toMatch(/^<!doctype html>/);
  });
});

describe("check", () => {
  test.each([`${CHIP} --type half --partials-type half`, "--threads 1"])("passes with %s", (words) => {
    const { ok, layers } = json(`check net.csv --pass training ${words}`);
    expect([ok, layers.length]).toEqual([true, 6]);
  });

  test("exits non-zero on a mismatch", () => {
    const { status, stdout } = attempt("check net.csv --layer first --threads 1 --tolerance 1e-12");
    expect([status, stdout]).toEqual([1, expect.stringContaining("MISMATCH")]);
  });

  test("exits non-zero when a layer cannot run", () => {
    const { status, stdout } = attempt("check net.csv --layer first -t tiny.json --tiles 8");
    expect([status, stdout]).toEqual([1, expect.stringContaining("NOT RUN")]);
  });
});

test("a sweep replans at each point, and says where a field changed nothing", () => {
  const vary = "--vary tiles=2,8 --vary batch=1,3 --vary convUnits.halfToHalf=8,16 --vary syncCycles=0,90";
  const [tiles, batch, units, sync] = json(`sweep net.csv --layer first ${CHIP} ${vary} --html sweep.html`).sweeps;
  expect(tiles.points.map(({ cycles }) => cycles)).toEqual(
    [2, 8].map((n) => profileConv(first, { ...chip, tiles: n }).cycles),
  );
  expect(tiles.points.map(({ replanned }) => replanned)).toEqual([0, 1]);
  expect(batch.points[1].macs).toBe(3 * batch.points[0].macs);
  expect(units.notes).toEqual([expect.stringContaining("convUnits.halfToHalf did not change the answer")]);
  expect([sync.points[0].syncCycles, sync.notes]).toEqual([0, []]);
});

test("targets lists the chips, and prints one as a target file", () => {
  expect(run("targets").stdout).toMatch(/ipu2 +1,472 +624 +1,330 +4 +62\.6 +250\.6/);
  write("whole.json", run("targets wide.json --json").stdout);
  expect(json("targets whole.json")).toMatchObject({ name: "wide", exchangeBytesPerCycle: 16, tiles: 1472 });
});

test("hostile names stay text on a terminal, in CSV and in the page", () => {
  const { stdout } = run(`profile hostile.json ${CHIP} --html hostile.html`);
  expect(stdout).toContain("\\u001b[2Jwipe");
  expect(stdout).not.toContain("\x1b");
  expect(String(read("hostile.html"))).not.toContain("<img src=x");
  const rows = parse(run(`plan hostile.json ${CHIP} --csv`).stdout, { columns: true });
  expect(rows.map(({ name }) => name)).toEqual([HOSTILE[0], "'=1+1", "\\u001b[2Jwipe"]);
  expect(refusal("plan hostile.json -t ipu2 --method vmac --layer", HOSTILE[2])).toContain('layer "\\u001b[2Jwipe"');
});

test.each([
  ["plan", /give a file of layers/],
  ["plan --in-channels 1 --out-channels 1 --input-shape 2 --kernel-shape 3", /must span at least the kernel's 3/],
  ["plan net.csv -t ipu3", /neither a file nor one of host, ipu1/],
  ["plan net.csv -t slip.json", /slip\.json: .*did you mean "clockMHz"/],
  ["plan net.csv --plans wide.json", /wide\.json: it has no formatVersion/],
  ["plan net.onnx", /free dimensions .* --shape 1x4x224x224/],
  ["profile net.csv --html absent/report.html", /cannot write absent\/report\.html: no such file/],
  ["sweep net.csv -t ipu2 --vary exchange=1,2", /at exchange=1: .*did you mean "exchangeBytesPerCycle"/],
  ["sweep net.csv -t ipu2 --vary tiles=4,0", /at tiles=0: .*whole number/],
  ["plna", /Did you mean plan/],
])("%s is refused in one line", (words, message) => {
  expect(refusal(words)).toMatch(message);
});

test("Ctrl-C stops long work", async () => {
  const rows = Array.from({ length: 5000 }, (_, at) => `layer${at},${512 + at},512,512`);
  write("long.csv", ["A title, so that a note says when the table has been read", "Layer,M,N,K", ...rows].join("\n"));
  const child = spawn(process.execPath, [bin, "profile", "long.csv", "-t", "ipu2"], { cwd: folder });
  await once(child.stderr, "data");
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
});
