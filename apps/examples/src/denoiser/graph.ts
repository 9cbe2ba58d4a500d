import { addScaledAdd } from "@tileconv/codelets";
import {
  calculateBiasDeltas,
  calculateInputDeltas,
  convolution,
  convolutionWeightUpdate,
  createInput,
  createOutputGradient,
  createWeights,
} from "@tileconv/conv";
import { execute, type Graph, type Program, sequence, type Tensor } from "@tileconv/graph";
import { randomLcg, randomNormal } from "d3-random";
import type { ConvParams } from "tileconv";
import { BATCH, COLOURS, SIDE } from "./drawings.js";
import { relu, reluGradient } from "./relu.js";

const CHANNELS = [COLOURS, 16, 16, COLOURS];
/** For the mean squared error. At a few times this, rounding errors grow until two targets part ways. */
const LEARNING_RATE = 0.1;

interface Layer {
  readonly name: string;
  readonly params: ConvParams;
  readonly weights: Tensor;
  readonly bias: Tensor;
}

/** The weights are persistent variables: they stay on their tiles from one run to the next. */
function addLayer(graph: Graph, index: number, random: () => number): Layer {
  const name = `conv${index + 1}`;
  const [inChannels, outChannels] = CHANNELS.slice(index);
  const input = { paddingLower: [1, 1], paddingUpper: [1, 1] };
  const params = { batchSize: BATCH, inChannels, outChannels, inputShape: [SIDE, SIDE], kernelShape: [3, 3], input };
  // He's scaling, but a small last layer, which keeps the first steps from overshooting.
  const deviation = (outChannels === COLOURS ? 0.05 : 1) * Math.sqrt(2 / (9 * inChannels));
  const data = new Float32Array(outChannels * inChannels * 9).map(randomNormal.source(random)(0, deviation));
  const weights = createWeights(graph, { name, params, data, lifetime: "persistent" });
  const bias = graph.addVariable({
    name: `${name}/bias`,
    shape: [outChannels],
    data: new Float32Array(outChannels),
    tile: 0,
  });
  return { name, params, weights, bias };
}

function scaledAdd(graph: Graph, name: string, args: { from: Tensor; to: Tensor; scale: number }): Program {
  const step = graph.addComputeSet(name);
  addScaledAdd(graph, step, args);
  return execute(step);
}

/** Gives each layer's input, then the network's output. */
function addForward(graph: Graph, layers: readonly Layer[]): { activations: Tensor[]; program: Program } {
  const activations = [createInput(graph, { name: "noisy", params: layers[0].params })];
  const steps = layers.flatMap((layer, index) => {
    const { output, program } = convolution(graph, { ...layer, input: activations[index] });
    activations.push(output);
    return index + 1 < layers.length ? [program, relu(graph, layer.name, output)] : [program];
  });
  return { activations, program: sequence(steps) };
}

/** `residual` is the target less the output, so it points downhill and updates are added. */
function addBackward(
  graph: Graph,
  layers: readonly Layer[],
  activations: readonly Tensor[],
  residual: Tensor,
): Program {
  const scale = (2 * LEARNING_RATE) / residual.elements;
  const steps: Program[] = [];
  let outputGradient = residual;
  for (const [index, { name, params, weights, bias }] of [...layers.entries()].reverse()) {
    const input = activations[index];
    const biasDeltas = calculateBiasDeltas(graph, { name, outputGradient });
    const updates = [
      convolutionWeightUpdate(graph, { name, params, outputGradient, input, weights, scale }),
      biasDeltas.program,
      scaledAdd(graph, `${name}/bias update`, { from: biasDeltas.output, to: bias, scale }),
    ];
    if (index > 0) {
      // This comes before the updates, because it needs the weights that the forward pass had.
      const { output, program } = calculateInputDeltas(graph, { name, params, outputGradient, weights });
      steps.push(program, reluGradient(graph, name, { values: output, activations: input }));
      outputGradient = output;
    }
    steps.push(...updates);
  }
  return sequence(steps);
}

/**
 * Adds three 3×3 layers that guess what a noisy picture shows. `predict` takes `noisy` and gives `guess`; `train` also
 * takes the `clean` picture, gives the `residual`, and makes one step of gradient descent.
 */
export function addDenoiser(graph: Graph): Record<"predict" | "train", Program> {
  const random = randomLcg(0.1);
  const layers = CHANNELS.slice(1).map((_, index) => addLayer(graph, index, random));
  const { activations, program: predict } = addForward(graph, layers);
  const guess = activations[layers.length];
  const clean = createOutputGradient(graph, { name: "clean", params: layers[layers.length - 1].params });
  graph.addInput("noisy", activations[0]);
  graph.addInput("clean", clean);
  graph.addOutput("guess", guess);
  graph.addOutput("residual", clean);
  const subtract = scaledAdd(graph, "loss/residual", { from: guess, to: clean, scale: -1 });
  return { predict, train: sequence([predict, subtract, addBackward(graph, layers, activations, clean)]) };
}
