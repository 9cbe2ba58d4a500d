import { compile, profile } from "@tileconv/engine";
import { Graph, type GraphOptions } from "@tileconv/graph";
import { type Batch, batches } from "./drawings.js";
import { addDenoiser } from "./graph.js";

export interface Training {
  /** The mean squared error at each step, on a batch that the network had not seen. */
  readonly losses: number[];
  /** One more batch, and what the trained network makes of it. */
  readonly sample: Batch & { readonly denoised: Float32Array };
  /** On a chip, the modelled cycles of one step. */
  readonly stepCycles?: number;
}

/** Trains the denoiser from the same start, on the same drawings, whatever the target. */
export async function train(
  target: GraphOptions,
  { steps, onStep }: { steps: number; onStep?: (step: number, loss: number) => void },
): Promise<Training> {
  const graph = new Graph(target);
  const programs = addDenoiser(graph);
  const executable = await compile(graph, programs);
  const nextBatch = batches(0.2);
  const losses: number[] = [];
  for (let step = 0; step < steps; step++) {
    const { noisy, clean } = nextBatch();
    const { residual } = await executable.run({ program: "train", inputs: { noisy, clean }, outputs: ["residual"] });
    losses.push(residual.reduce((sum, error) => sum + error * error, 0) / residual.length);
    onStep?.(step, losses[step]);
  }

  const batch = nextBatch();
  const { guess } = await executable.run({ program: "predict", inputs: { noisy: batch.noisy }, outputs: ["guess"] });
  executable.dispose();
  const sample = { ...batch, denoised: guess };
  return {
    losses,
    sample,
    stepCycles: graph.target.kind === "chip" ? profile(graph, programs.train).cycles : undefined,
  };
}

/** The largest difference between two loss curves, as a share of the first's value there. */
export function largestGap(first: Training, second: Training): number {
  return Math.max(...first.losses.map((loss, step) => Math.abs(second.losses[step] - loss) / loss));
}
