import { type ConvParams, compileConv, planConv, profileConv } from "tileconv";
import { randomOperands } from "../operands.js";
import { timed } from "../timing.js";

const options = { target: "ipu2" } as const;

export async function plan(params: ConvParams): Promise<number> {
  return (await timed(() => planConv(params, options))).ms;
}

/** The time includes planning, and the peak is the whole process's so far. */
export async function profile(params: ConvParams): Promise<{ ms: number; peakBytes: number }> {
  const { ms } = await timed(() => profileConv(params, options));
  return { ms, peakBytes: process.resourceUsage().maxRSS * 1024 };
}

/** From the parameters to the result: planning, building, compiling and one run. */
export async function run(params: ConvParams): Promise<number> {
  const { input, weights } = randomOperands(params);
  return (await timed(async () => (await compileConv(params, { ...options, weights })).run({ input }))).ms;
}
