import { amp1x1, slicInner, slicOuter, slicWeightLoad, vmac } from "@tileconv/cost";
import { compile, profile } from "@tileconv/engine";
import { availableBackends } from "@tileconv/jit";
import { describe, expect, test } from "vitest";
import { expectConvolves, graphOf, kernelCases, type VertexCase, vertexCases } from "./chip-tester.js";

const changed = (vertex: VertexCase, params: object): VertexCase => ({
  ...vertex,
  params: { ...vertex.params, ...params },
});

function cycles(vertex: VertexCase) {
  const { graph, program } = graphOf(vertex);
  return profile(graph, program).computeCycles;
}

describe.each(availableBackends())("on %s", (backend) => {
  test.each(kernelCases)("$codelet.name $grouping convolves", (vertex) => expectConvolves(vertex, backend));
});

test("half partials are rounded after each block of input channels", async () => {
  const vertex: VertexCase = { ...vertexCases.vmac(), blocks: [1, 4, 1], out: [1, 1], kernel: [1, 1] };
  const sum = async (partialsType: "float" | "half") => {
    const { graph, program } = graphOf({
      ...changed(vertex, { worklists: [[[0, 0, 1, 0, 1]]] }),
      types: ["half", partialsType],
    });
    using executable = await compile(graph, program);
    const inputs = { input: new Float32Array(16).fill(1).fill(2048, 0, 4), weights: new Float32Array(16).fill(1) };
    return (await executable.run({ inputs })).partials[0];
  };
  expect([await sum("float"), await sum("half")]).toEqual([2051, 2048]);
});

describe("a vertex is costed from its own fields and worklists", () => {
  const halves = { workers: 6, inputType: "half", partialsType: "half" } as const;

  test("AMP", () => {
    const loops = { convGroups: 2, inGroups: 2, outGroups: 3, outChansPerGroup: 16, convUnits: 16, workers: 6 };
    const args = { ...loops, weightBytesPerConvUnit: 32, inputType: "float", partialsType: "float" } as const;
    expect(cycles(vertexCases.amp1x1())).toBe(
      amp1x1({ ...args, weightLoadBytesPerCycle: 8, worklists: [[2], [], [3]] }),
    );
    const onOneWorker = changed(vertexCases.amp1x1(), { worklists: [[[0, 0, 5]]], use128BitLoad: true });
    expect(cycles(onOneWorker)).toBe(amp1x1({ ...args, weightLoadBytesPerCycle: 16, worklists: [[5]] }));
  });

  test("SLIC", () => {
    const units = { ...halves, chains: 4, convGroupsPerGroup: 2 };
    const pass = (zeroing: boolean) => slicInner({ ...units, outStride: 1, zeroing, worklists: [[3, 3]] });
    const passes = {
      innerZeroingCycles: pass(true),
      innerCycles: pass(false),
      weightLoadCycles: slicWeightLoad(units),
    };
    expect(cycles(vertexCases.slic())).toBe(slicOuter({ ...units, ...passes, convGroups: 2, subKernels: 4 }));
  });

  test("VMAC, whose runs stand for an accumulation at each output", () => {
    const worklists = [Array(8).fill(3), Array(8).fill(3)];
    const args = { ...halves, convGroupsPerGroup: 4, elements: 8, convGroups: 2, inGroups: 2, worklists };
    expect(cycles(vertexCases.vmac())).toBe(vmac(args));
  });
});

test.each<[RegExp, VertexCase]>([
  [
    /a worker has 2 runs/,
    changed(vertexCases.amp1x1(), {
      worklists: [
        [
          [0, 0, 2],
          [2, 2, 3],
        ],
      ],
    }),
  ],
  [/must cover each of the 5 outputs/, changed(vertexCases.amp1x1(), { worklists: [[[0, 0, 4]]] })],
  [/leaves its row of input/, changed(vertexCases.amp1x1(), { worklists: [[[0, 1, 5]]] })],
  [/partialChansPerGroup is 8, but must be a multiple of 16/, { ...vertexCases.amp1x1(), grouping: [1, 8, 8] }],
  [/float input cannot be summed in half/, { ...vertexCases.amp1x1(), types: ["float", "half"] }],
  [/input has shape .* but the grouping and weights need/, changed(vertexCases.amp1x1(), { inChansPerGroup: 4 })],
  [/16 units of 16 bytes, but ipu21 has 16 of 32/, { ...vertexCases.amp1x1(), grouping: [1, 4, 16] }],
  [/multiple of filterHeight, 3/, changed(vertexCases.ampNx1(), { filterHeight: 3 })],
  [/leaves its row of input/, changed(vertexCases.ampNx1(), { inRowStep: 2 })],
  [/one for each of the 4 kernel positions/, changed(vertexCases.hmac(), { worklists: [[[]]] })],
  [/use1x1 is for half input/, changed(vertexCases.hmac(), { use1x1: true })],
  [/width is 3, but must be a multiple of 4/, { ...vertexCases.slic(), kernel: [2, 3] }],
  [/stride is 3/, changed(vertexCases.slic(), { stride: 3 })],
  [/number of input blocks is 2/, { ...vertexCases.slic(), blocks: [1, 2, 1] }],
  [/has 0 products/, changed(vertexCases.vmac(), { worklists: [[[0, 0, 1, 0, 0]]] })],
  [/must be half/, { ...vertexCases.vmac(), types: ["float", "float"] }],
  [/number of rows is 2/, { ...vertexCases.outerProduct(), out: [2, 7] }],
])("a broken contract is refused: %s", (message, vertex) => {
  expect(() => cycles(vertex)).toThrow(message);
});
