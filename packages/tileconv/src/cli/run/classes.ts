import { within } from "../errors.js";
import { decodeText, MAX_TEXT_BYTES, readBytes } from "../files/read.js";
import type { FloatTensor } from "../files/tensor.js";

/** A larger batch is data for a file, not for reading. */
const MAX_SAMPLES = 16;

export interface TopClass {
  readonly sample: number;
  readonly class: number;
  readonly label?: string;
  readonly score: number;
  /** The score itself where a sample's scores are probabilities already, and otherwise their softmax. */
  readonly probability: number;
}

export function readLabels(path: string): string[] {
  return within(path, () => decodeText(readBytes(path, MAX_TEXT_BYTES)))
    .trimEnd()
    .split(/\r\n|\r|\n/)
    .map((label) => label.trim());
}

/** The number of classes, if `shape` is a classifier's: `[classes]` or `[batch][classes]`, and then only ones. */
export function classCount(shape: readonly number[]): number | undefined {
  const [batch, classes, ...rest] = shape.length === 1 ? [1, ...shape] : shape;
  return batch <= MAX_SAMPLES && classes >= 2 && rest.every((size) => size === 1) ? classes : undefined;
}

function probabilities(scores: Float32Array): Float32Array {
  const sum = (values: Float32Array): number => values.reduce((total, value) => total + value, 0);
  if (scores.every((score) => score >= 0) && Math.abs(sum(scores) - 1) < 0.01) return scores;
  const largest = scores.reduce((a, b) => Math.max(a, b));
  const weights = scores.map((score) => Math.exp(score - largest));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** The best `most` classes of each sample; none if the output is not a classifier's. */
export function topClasses({ data, shape }: FloatTensor, most: number, labels?: readonly string[]): TopClass[] {
  const classes = classCount(shape);
  if (classes === undefined) return [];
  return Array.from({ length: data.length / classes }, (_, sample) => {
    const scores = data.subarray(sample * classes, (sample + 1) * classes);
    const shares = probabilities(scores);
    const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, most);
    return best.map((at) => ({ sample, class: at, label: labels?.[at], score: scores[at], probability: shares[at] }));
  }).flat();
}
