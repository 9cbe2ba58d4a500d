import { compile, profile } from "@tileconv/engine";
import { createLoop, execute, Graph, repeat, sequence, Tensor } from "@tileconv/graph";
import { availableBackends } from "@tileconv/jit";
import { layOutReduceOutput, reduce, reduceInto } from "@tileconv/reduce";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { randomIntegers } from "../../../test/support/data.js";

/** Each row is cut into `pieces` variables, which `tileOf` places. */
function partialsOn(graph, { depth, elements, pieces = 1, type = "float", tileOf = (row) => row % graph.tiles }) {
  const data = randomIntegers([depth, elements], depth);
  const edge = (piece) => Math.floor((piece * elements) / pieces);
  const parts = Array.from({ length: depth * pieces }, (_, i) => {
    const [row, piece] = [Math.floor(i / pieces), i % pieces];
    const values = data.slice(row * elements + edge(piece), row * elements + edge(piece + 1));
    return graph.addConstant({
      name: "partials",
      type,
      shape: [values.length],
      data: values,
      tile: tileOf(row, piece),
    });
  });
  const sums = new Float32Array(elements);
  for (const [i, value] of data.entries()) sums[i % elements] += value;
  const partials = depth === 0 ? Tensor.zeros([0], { type }) : Tensor.concat(parts, 0);
  return { partials: partials.reshape([depth, elements]), sums };
}

const programOf = (steps) => sequence(steps.map(execute));

async function resultOf(graph, program, output, backend) {
  graph.addOutput("sum", output);
  const executable = await compile(graph, program, { backend, guardWords: true, threads: 1 });
  return (await executable.run().finally(() => executable.dispose())).sum.map((x) => x + 0);
}

const chip = (tiles) => new Graph({ target: "ipu2", tiles });

describe.each(availableBackends())("%s", (backend) => {
  test.each([
    [0, 24, {}, ["fill"]],
    [1, 24, {}, ["cast"]],
    [3, 3 * 70, {}, ["reduce", "reduce-single-input"]],
    [4, 64, {}, ["reduce-single-input"]],
    [4, 64, { fastReduce: true }, ["reduce-fast"]],
    [4, 16_384, {}, ["reduce"]],
  ])("%i rows of %i, %j, use %j", async (depth, elements, options, codelets) => {
    const graph = chip(8);
    const { partials, sums } = partialsOn(graph, { depth, elements });
    const steps = [];
    const output = reduce(graph, { partials, outputType: "half", steps, ...options });
    const used = profile(graph, programOf(steps)).steps[0].codelets.map(({ name }) => name);
    expect(used.sort()).toEqual(codelets);
    expect(await resultOf(graph, programOf(steps), output, backend)).toEqual(sums);
  });
});

test("any depth, length, placement and tile order gives the sum", async () => {
  const cases = fc.record({
    depth: fc.constantFrom(2, 5, 16, 37, 130),
    elements: fc.integer({ min: 1, max: 90 }),
    pieces: fc.integer({ min: 1, max: 9 }),
    type: fc.constantFrom("float", "half"),
    tiles: fc.integer({ min: 1, max: 24 }),
    spread: fc.nat(7),
    options: fc.record({ multiStage: fc.boolean(), ascending: fc.boolean(), fastReduce: fc.boolean() }),
  });
  const property = fc.asyncProperty(cases, async ({ tiles, spread, options, ...shape }) => {
    const graph = chip(tiles);
    const { partials, sums } = partialsOn(graph, { ...shape, tileOf: (row, piece) => (row + spread * piece) % tiles });
    const steps = [];
    const args = { partials, startTile: spread % tiles, ...options };
    const output = reduce(graph, { ...args, steps });
    expect(steps).toHaveLength(options.multiStage ? 1 + (shape.depth >= 16) + (shape.depth >= 125) : 1);
    expect(graph.getTileMapping(layOutReduceOutput(graph, args))).toEqual(graph.getTileMapping(output));
    expect(await resultOf(graph, programOf(steps), output)).toEqual(sums);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a tile reads the row that it holds in place", () => {
  const graph = chip(18);
  const { partials } = partialsOn(graph, { depth: 18, elements: 18 * 40, tileOf: (row) => (7 * row) % 18 });
  const steps = [];
  reduce(graph, { partials, steps, multiStage: false });
  for (const { tile, fields } of steps[0].vertices) expect(graph.getTileMapping(fields.own)[0].tile).toBe(tile);
  expect(profile(graph, programOf(steps)).steps[0].exchangedBytes).toBe(17 * 18 * 40 * 4);
});

test("a given output keeps its mapping, and may follow a loop", async () => {
  const graph = chip(5);
  const { partials, sums } = partialsOn(graph, { depth: 4, elements: 32 });
  const both = graph.addVariable({ name: "both", shape: [2, 32], tile: 4 });
  const [loop, steps] = [createLoop(2), []];
  reduceInto(graph, { partials, output: both.at(loop), steps });
  expect(steps[0].vertices.map(({ tile }) => tile)).toEqual([0, 1, 2, 3]);
  expect(graph.getTileMapping(both)).toEqual([{ begin: 0, end: 64, tile: 4 }]);
  expect([...(await resultOf(graph, repeat(loop, programOf(steps)), both))]).toEqual([...sums, ...sums]);
});

test("reductions that share their steps run side by side", () => {
  const graph = chip(40);
  const steps = [];
  reduce(graph, { ...partialsOn(graph, { depth: 20, elements: 800 }), steps });
  const alone = profile(graph, programOf(steps)).cycles;
  reduce(graph, { ...partialsOn(graph, { depth: 20, elements: 800, tileOf: (row) => 20 + row }), steps });
  expect([steps.length, profile(graph, programOf(steps)).cycles]).toEqual([2, alone]);
});

test("the host's threads share a reduction", async () => {
  const graph = new Graph({ threads: 2 });
  const { partials, sums } = partialsOn(graph, { depth: 20, elements: 3001 });
  const steps = [];
  const output = reduce(graph, { partials, steps });
  expect(steps.map(({ vertices }) => vertices.length)).toEqual([2]);
  expect(await resultOf(graph, programOf(steps), output)).toEqual(sums);
});

test("what cannot be reduced is refused", () => {
  const graph = new Graph({ target: "ipu1", tiles: 4 });
  const variable = (shape, more = { tile: 0 }) => graph.addVariable({ name: "v", shape, ...more });
  const attempt = (args) => () =>
    reduceInto(graph, { partials: variable([2, 8]), output: variable([8]), steps: [], ...args });
  expect(attempt({ partials: variable([4096, 8]), multiStage: false })).toThrow(/4096 rows in one stage.*4095/);
  expect(attempt({ outputType: "half" })).toThrow(/must be half\[8\]/);
  expect(attempt({ output: variable([9]) })).toThrow(/must be float\[8\]/);
  expect(attempt({ partials: variable([2, 8], {}) })).toThrow(/on no tile/);
  expect(attempt({ partials: variable([2, 8], { tile: 0, type: "quarter" }) })).toThrow(/only float and half/);
});
