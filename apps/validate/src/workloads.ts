import { addScaledAdd } from "@tileconv/codelets";
import { createMatmulOperand, matmul, profileConv } from "@tileconv/conv";
import { type Profile, profile } from "@tileconv/engine";
import { execute, Graph, sequence, Tensor } from "@tileconv/graph";
import { type ConvOptions, type FullConvParams, planFullyConnected } from "@tileconv/planner";
import type { ChipName, ReferenceLayer } from "./reference.js";

/** How the simulator's figures were taken. */
const CONDITIONS = { partialsType: "float", availableMemoryProportion: 0.6, remapOutputTensor: false } as const;

function fullyConnectedTraining(params: FullConvParams, options: ConvOptions): Profile {
  const { forward, inputGradient, weightGradient } = planFullyConnected(params, options);
  const plans = { forward, inputGradient, weightGradient };
  return profileConv(params, { ...options, pass: "training", phase: "fc-training-forward", plans });
}

/** A matmul, and then a scaled addition of its product to a matrix that is laid out like it. */
function matmulThenAdd(params: FullConvParams, options: ConvOptions): Profile {
  const graph = new Graph({ target: options.target });
  const { groups, batchSize: m, inChannels: k, outChannels: n, inputType } = params;
  const [a, b] = (["a", "b"] as const).map((operand) =>
    createMatmulOperand(graph, { groups, m, k, n, inputType, options, operand, lifetime: "persistent" }),
  );
  const { output, program } = matmul(graph, { a, b, options });
  const add = graph.addComputeSet("matmul/accumulate");
  for (const variable of new Set(output.boxes.flatMap((box) => box.variable ?? []))) {
    const from = Tensor.of(variable);
    const to = graph.addVariable({ name: "sum", shape: from.shape, type: from.type, lifetime: "persistent" });
    for (const { begin, end, tile } of graph.getTileMapping(from)) graph.setTileMapping(to.slice(0, begin, end), tile);
    addScaledAdd(graph, add, { from, to, scale: 0.5 });
  }
  return profile(graph, sequence([program, execute(add)]));
}

/** Profiles the work that the simulator ran for a layer. */
export function profileWorkload({ workload, params }: ReferenceLayer, target: ChipName): Profile {
  const options = { ...CONDITIONS, target };
  if (workload === "conv-training") return profileConv(params, { ...options, pass: "training" });
  return workload === "matmul-training" ? fullyConnectedTraining(params, options) : matmulThenAdd(params, options);
}
