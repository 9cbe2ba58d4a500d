import { referenceConv, referenceInputGradient, referenceWeightGradient, relativeError } from "@tileconv/conv";
import { resolveParams, usefulMacs } from "@tileconv/planner";
import type { ConvJob } from "./job.js";
import { compileSeeded } from "./operands.js";

export interface Checked {
  readonly method: string;
  /** The largest difference from the reference over the reference's largest magnitude. */
  readonly error: number;
  readonly tolerance: number;
}

const REFERENCES = {
  forward: referenceConv,
  inputGradient: referenceInputGradient,
  weightGradient: referenceWeightGradient,
};

/** The library's accuracy in float is stated for sums of this many terms; error grows with the root of the count. */
const STATED_TERMS = 10_000;

function floatTolerance(method: string, terms: number, reference: Float64Array): number {
  const largest = reference.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  // A result of a few elements may cancel to nearly nothing by chance. Its rounding errors do not shrink with it.
  const cancellation = largest > 0 ? Math.sqrt(terms) / 3 / largest : 1;
  return (
    (method === "winograd" ? 5e-5 : 1e-5) * Math.max(1, Math.sqrt(terms / STATED_TERMS)) * Math.max(1, cancellation)
  );
}

/**
 * Rounding in half would hide a lost term, so narrow types get whole numbers, whose sums they hold exactly. What is left
 * is one rounding of a very long sum, and the fractions of Winograd's transforms.
 */
const narrowTolerance = (method: string): number => (method === "winograd" ? 2 ** -7 : 2 ** -10);

export async function check({ params: given, options, seed }: ConvJob & { seed: number }): Promise<Checked> {
  const params = resolveParams(given);
  const narrow = params.inputType !== "float" || params.outputType !== "float";
  const { conv, operands, fed } = await compileSeeded({ params, options }, { seed, whole: narrow });
  const { data } = await conv.run(fed).finally(conv.dispose);
  const { method } = conv.plan;
  const reference = REFERENCES[options.pass](params, operands).data;
  const terms = usefulMacs(params) / Math.max(1, reference.length);
  const tolerance = narrow ? narrowTolerance(method) : floatTolerance(method, terms, reference);
  return { method, error: relativeError(data, reference), tolerance };
}
