import fc from "fast-check";
import { expect } from "vitest";

const seconds = Number(process.env.TILECONV_FUZZ_SECONDS ?? 0);

/** The time limit of a fuzzing test, in milliseconds. */
export const fuzzTimeout = 120_000 + 1000 * seconds;

/** Settings for `fc.assert`: a few seeded runs, or fresh ones for TILECONV_FUZZ_SECONDS. A failure prints its seed. */
export function fuzzSettings(quickRuns: number) {
  if (seconds === 0) return { seed: 1, numRuns: quickRuns };
  return { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: 1000 * seconds };
}

/** What the language itself says when code trips, as opposed to a message written for the user. */
const STUMBLE =
  /Cannot (read|convert|destructure|use|mix)|is not (a function|iterable|defined)|call stack|Invalid (typed )?array|allocation failed|outside the bounds|\[object |undefined/;

/** The result of `attempt`, or undefined if it refused its input with a one-line message of its own. */
export function resultOrClearError<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    expect(error).toBeInstanceOf(Error);
    expect((error as Error).message).toMatch(/^[^\n]{10,600}$/);
    expect((error as Error).message).not.toMatch(STUMBLE);
    return undefined;
  }
}

const oddValues = fc.oneof(
  fc.constantFrom(0, -1, 1, 2, 3, 0.5, 7, 64, 1e9, 2 ** 53, 1e308, "", "1", null, true, [], {}, [0], [1, 1, 1]),
  fc.integer({ min: 0, max: 40 }),
  fc.jsonValue({ maxDepth: 2 }),
);

/** `sample` with a few of its values, at any depth, replaced, removed or filed under another key. */
export function mutatedJson(sample: object): fc.Arbitrary<unknown> {
  const edit = fc.record({ at: fc.nat(), how: fc.constantFrom("set", "set", "remove", "rename"), value: oddValues });
  const places = (node: unknown): [Record<string, unknown>, string][] =>
    typeof node === "object" && node !== null
      ? Object.entries(node).flatMap(([key, child]) => [[node, key] as never, ...places(child)])
      : [];
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const copy = structuredClone(sample);
    for (const { at, how, value } of edits) {
      const all = places(copy);
      if (all.length === 0) break;
      const [parent, key] = all[at % all.length];
      if (how === "rename") parent[`${key}s`] = parent[key];
      if (how === "set") parent[key] = structuredClone(value);
      else delete parent[key];
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

/** `sample` with a few stretches overwritten by `pieces`, and sometimes cut short. */
export function mutatedBytes(sample: Uint8Array, pieces: fc.Arbitrary<Uint8Array>): fc.Arbitrary<Buffer> {
  const edit = fc.record({ at: fc.nat(sample.length), removed: fc.nat(4), piece: pieces });
  const length = fc.option(fc.nat(sample.length), { nil: undefined, freq: 2 });
  return fc.tuple(fc.array(edit, { minLength: 1, maxLength: 4 }), length).map(([edits, end]) => {
    let bytes = Buffer.from(sample);
    for (const { at, removed, piece } of edits) {
      bytes = Buffer.concat([bytes.subarray(0, at), piece, bytes.subarray(at + removed)]);
    }
    return bytes.subarray(0, end);
  });
}
