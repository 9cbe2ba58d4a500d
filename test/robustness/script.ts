import { execFile } from "node:child_process";
import { promisify } from "node:util";

export const frontDoor = new URL("../../packages/tileconv/dist/index.js", import.meta.url).href;

const PRELUDE = `
const { compileConv } = await import(${JSON.stringify(frontDoor)});
const assert = (await import("node:assert/strict")).default;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
/** A layer of ones, large enough for two threads, whose every output is its input value times 9·channels. */
const ones = async ({ channels = 16, side = 66, ...options } = {}) => {
  const params = { inChannels: channels, outChannels: channels, inputShape: [side, side], kernelShape: [3, 3] };
  const weights = new Float32Array(9 * channels * channels).fill(1);
  const conv = await compileConv(params, { weights, threads: 2, constraints: { method: "direct" }, ...options });
  const input = (value) => new Float32Array(channels * side * side).fill(value);
  const check = ({ data }, value) => assert.ok(data.length > 0 && data.every((x) => x === 9 * channels * value));
  return { conv, input, check, works: async (value = 1) => check(await conv.run({ input: input(value) }), value) };
};
`;

/** The text of a program that uses the built packages, with the helpers above in scope. */
export const program = (body: string) => `(async () => { ${PRELUDE} ${body} })()`;

/** Runs a script in a process of its own, which must end by itself, and returns what it printed. */
export async function runScript(body: string, { flags = [] as string[], env = {} } = {}) {
  const options = { env: { ...process.env, ...env }, timeout: 100_000 };
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, "-e", program(body)], options);
  return stdout.trim();
}
