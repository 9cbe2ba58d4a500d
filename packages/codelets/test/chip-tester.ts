import {
  amp1x1Codelet,
  ampNx1Codelet,
  hmacCodelet,
  outerProductCodelet,
  slicCodelet,
  vmacCodelet,
} from "@tileconv/codelets";
import { compile } from "@tileconv/engine";
import { execute, Graph } from "@tileconv/graph";
import { expect } from "vitest";
import { randomIntegers } from "../../../test/support/data.js";

const range = (count: number) => [...Array(count).keys()];

/** An unpadded convolution of one image, in blocks, with the parameters of one method for it. */
export interface VertexCase {
  codelet;
  types: [input: "float" | "half" | "quarter", partials: "float" | "half"];
  grouping: number[];
  /** Blocks of groups, input channels and output channels. */
  blocks: number[];
  out: number[];
  kernel: number[];
  params: object;
}

/** One run for each output row, all on one worker, with the kernel at (ky, kx). */
const rows = ([height, width]: number[], kernelWidth: number, ky = 0, kx = 0) =>
  range(height).map((y) => [y * width, (y + ky) * (width + kernelWidth - 1) + kx, width]);

const everyPosition = (out: number[], [height, width]: number[], filterHeight = 1) => ({
  outStep: 1,
  inStep: 1,
  worklists: [
    range((height / filterHeight) * width).map((k) =>
      rows(out, width, Math.floor(k / width) * filterHeight, k % width),
    ),
  ],
});

const amp = { convUnits: 16, use128BitLoad: false };

export const vertexCases = {
  amp1x1: (): VertexCase => ({
    codelet: amp1x1Codelet,
    types: ["float", "float"],
    grouping: [1, 8, 16],
    blocks: [2, 2, 3],
    out: [1, 5],
    kernel: [1, 1],
    params: { ...amp, inStep: 1, worklists: [[[0, 0, 2]], [], [[2, 2, 3]]] },
  }),
  ampNx1: (c = 8, type: "half" | "quarter" = "half"): VertexCase => {
    const filterHeight = (type === "half" ? 16 : 32) / c;
    return {
      codelet: ampNx1Codelet,
      types: [type, "half"],
      grouping: [1, c, 16],
      blocks: [1, 2, 2],
      out: [2, 3],
      kernel: [4, 2],
      params: { ...amp, filterHeight, inRowStep: 1, ...everyPosition([2, 3], [4, 2], filterHeight) },
    };
  },
  slic: (g = 2, c = 2): VertexCase => ({
    codelet: slicCodelet,
    types: ["half", "half"],
    grouping: [g, c, c],
    blocks: [2, 1, 1],
    out: [2, 3],
    kernel: [2, 8],
    params: { chains: 4, stride: 1, worklists: [rows([2, 3], 8)] },
  }),
  hmac: (c = 3): VertexCase => ({
    codelet: hmacCodelet,
    types: ["float", "float"],
    grouping: [1, c, 1],
    blocks: [2, 2, 2],
    out: [2, 2],
    kernel: [2, 2],
    params: { use1x1: false, ...everyPosition([2, 2], [2, 2]) },
  }),
  vmac: (g = 4): VertexCase => ({
    codelet: vmacCodelet,
    types: ["half", "half"],
    grouping: [g, 1, 1],
    blocks: [2, 2, 1],
    out: [2, 4],
    kernel: [2, 3],
    params: {
      outStep: 1,
      inStep: 1,
      productInStep: 1,
      productKernelStep: 1,
      worklists: range(2).map((ky) => rows([2, 4], 3, ky).map((run) => [...run, 3 * ky, 3])),
    },
  }),
  outerProduct: (p = 4): VertexCase => ({
    codelet: outerProductCodelet,
    types: ["half", "half"],
    grouping: [1, 1, p],
    blocks: [2, 1, 2],
    out: [1, 7],
    kernel: [1, 1],
    params: {},
  }),
};

/** Block sizes on either side of every vector width. */
export const kernelCases = [
  vertexCases.amp1x1(),
  ...[4, 8, 16].map((c) => vertexCases.ampNx1(c)),
  vertexCases.ampNx1(32, "quarter"),
  ...[
    [1, 4],
    [2, 2],
    [4, 1],
    [8, 1],
    [16, 1],
  ].map(([g, c]) => vertexCases.slic(g, c)),
  ...[1, 3, 4, 5, 15, 16, 17, 49].map((c) => vertexCases.hmac(c)),
  ...[4, 8, 16].map((g) => vertexCases.vmac(g)),
  ...[1, 4, 7, 17].map((p) => vertexCases.outerProduct(p)),
];

export function graphOf({ codelet, types, grouping: [g, c, p], blocks: [G, I, O], out, kernel, params }: VertexCase) {
  const graph = new Graph({ target: "ipu21", tiles: 1 });
  const add = (name: string, type: VertexCase["types"][0], shape: number[]) =>
    graph.addVariable({ name, type, shape, tile: 0 });
  const input = add("input", types[0], [G, I, 1, ...out.map((size, d) => size + kernel[d] - 1), g * c]);
  const weights = add("weights", types[0], [G, O, I, ...kernel, g * p * c]);
  const partials = add("partials", types[1], [G, O, 1, ...out, g * p]);
  graph.addInput("input", input);
  graph.addInput("weights", weights);
  graph.addOutput("partials", partials);
  const step = graph.addComputeSet("step");
  const blocks = { convGroupsPerGroup: g, inChansPerGroup: c, partialChansPerGroup: p };
  graph.addVertex(step, { codelet, tile: 0, params: { ...blocks, ...params }, fields: { input, weights, partials } });
  return { graph, program: execute(step), input, weights, partials };
}

function* coordinates(shape: readonly number[]): Generator<number[]> {
  if (shape.length === 0) yield [];
  else for (const outer of coordinates(shape.slice(0, -1))) for (const i of range(shape.at(-1))) yield [...outer, i];
}

export async function expectConvolves(vertex: VertexCase, backend) {
  const { graph, program, input, weights, partials } = graphOf(vertex);
  const inputs = { input: randomIntegers(input.shape, 1), weights: randomIntegers(weights.shape, 2) };
  const at = (shape: readonly number[], index: number[]) =>
    index.reduce((offset, i, axis) => offset * shape[axis] + i, 0);
  const [g, c, p] = vertex.grouping;
  const expected = Array.from(coordinates([...partials.shape.slice(0, -1), g, p]), ([G, O, , y, x, group, o]) => {
    let sum = 0;
    for (const [I, ky, kx, i] of coordinates([vertex.blocks[1], ...vertex.kernel, c])) {
      const weight = inputs.weights[at(weights.shape, [G, O, I, ky, kx, (group * p + o) * c + i])];
      sum += weight * inputs.input[at(input.shape, [G, I, 0, y + ky, x + kx, group * c + i])];
    }
    return sum;
  });
  using executable = await compile(graph, program, { backend, guardWords: true });
  expect([...(await executable.run({ inputs })).partials]).toEqual(expected);
}
