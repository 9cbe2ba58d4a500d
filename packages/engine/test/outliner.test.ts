import { addMap } from "@tileconv/codelets";
import { compile, profile } from "@tileconv/engine";
import { copy, execute, Graph, Outliner, sequence } from "@tileconv/graph";
import { expect, test } from "vitest";

const expression = {
  op: "mul",
  args: [
    { op: "operand", index: 0 },
    { op: "constant", value: 2 },
  ],
} as const;

/** Layers that each double and reverse their input, through a temporary. */
function chain({ outlines, layers = 4 }) {
  const graph = new Graph({ target: { extends: "ipu2", overheadBytes: { codeBlock: 8 } }, tiles: 4 });
  const [outliner, built] = [new Outliner(graph), []];
  const values = Array.from({ length: layers + 1 }, (_, i) => graph.addVariable({ name: `x${i}`, shape: [400] }));
  graph.mapLinearly(values[0]);
  const steps = values.slice(1).map((to, i) => {
    const name = `layer${i}`;
    const build = () => {
      built.push(name);
      const [doubled, step] = [
        graph.addVariable({ name: `${name}/doubled`, shape: [400] }),
        graph.addComputeSet(`${name}/double`),
      ];
      addMap(graph, step, { expression, operands: [values[i]], to: doubled });
      graph.mapLinearly(to);
      return { program: sequence([execute(step), copy({ name: `${name}/reverse`, from: doubled.reverse(0), to })]) };
    };
    return (outlines ? outliner.add({ name, key: "double", tensors: [values[i], to] }, build) : build()).program;
  });
  graph.addInput("x", values[0]);
  graph.addOutput("y", values.at(-2));
  return { graph, program: sequence(steps), built, values };
}

const cyclesOf = ({ graph, program }) =>
  profile(graph, program).steps.map(({ name, cycles, exchangedBytes }) => [name, cycles, exchangedBytes]);

test("a layer is built once, and its likes give the same results and cycles with less state", async () => {
  const [shared, apart] = [chain({ outlines: true }), chain({ outlines: false })];
  expect(shared.built).toEqual(["layer0"]);
  expect(cyclesOf(shared)).toEqual(cyclesOf(apart));
  const [less, more] = [shared, apart].map(({ graph, program }) => profile(graph, program));
  expect(less.peak.variables.map(({ name }) => name)).toEqual(more.peak.variables.map(({ name }) => name));
  expect(less.maxTileBytes).toBeLessThan(more.maxTileBytes);
  using executable = await compile(shared.graph, shared.program);
  const x = Float32Array.from({ length: 400 }, (_, i) => i);
  expect((await executable.run({ inputs: { x } })).y).toEqual(x.toReversed().map((value) => 8 * value));
});

test("a variable that is mapped anew afterwards is costed where it now lies", () => {
  const [shared, apart] = [chain({ outlines: true }), chain({ outlines: false })];
  const before = cyclesOf(shared);
  for (const { graph, values } of [shared, apart]) graph.setTileMapping(values[2], 0);
  expect(cyclesOf(shared)).toEqual(cyclesOf(apart));
  expect(cyclesOf(shared)).not.toEqual(before);
});

test("a run of layers that has come before needs no more code", () => {
  const codeOf = (layers) => {
    const { graph, program } = chain({ outlines: true, layers });
    return profile(graph, program).peak.variables.find(({ name }) => name === "(code)").bytes;
  };
  expect([codeOf(2) - codeOf(1), codeOf(9) - codeOf(2)]).toEqual([32, 0]);
});
