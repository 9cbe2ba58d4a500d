import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as cost from "@tileconv/cost";
import { describe, expect, test } from "vitest";

const data = process.env.TILECONV_DATA;
const families = ["partition", "amp1x1", "ampNx1", "slic", "hmac", "vmac", "basic", "reduce", "winograd", "macs"];
const estimators = cost as unknown as Record<string, (args: unknown) => unknown>;

function vectors(family: string) {
  const lines = readFileSync(join(data ?? "", "cycles", `${family}.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

describe.skipIf(!data).each(families)("published vectors of %s", (family) => {
  test("match exactly", () => {
    for (const { estimator, args, cycles, result } of vectors(family)) {
      expect(estimators[estimator](args), `${estimator} ${JSON.stringify(args)}`).toEqual(cycles ?? result);
    }
  });

  test("are refused when any one argument is missing, negative, fractional or of another kind", () => {
    const oneOfEach = new Map(vectors(family).map(({ estimator, args }) => [estimator, args]));
    for (const [estimator, args] of oneOfEach) {
      for (const name of Object.keys(args)) {
        for (const wrong of [undefined, -1, 1.5, Number.NaN, "6"]) {
          const call = () => estimators[estimator]({ ...args, [name]: wrong });
          expect(call, `${estimator} with ${name} = ${wrong}`).toThrow(RangeError);
        }
      }
    }
  });
});
