import { roundArrayTo, roundTo } from "@tileconv/target";
import { describe, expect, test } from "vitest";

/** Every finite non-negative value, in the order of its encoding. */
function values({ exponents, fractionBits, bias, scale = 0 }) {
  const all = [];
  for (let e = 0; e < exponents; e++) {
    for (let f = 0; f < 2 ** fractionBits; f++) {
      all.push(2 ** (scale + Math.max(e, 1) - bias) * ((e > 0 ? 1 : 0) + f / 2 ** fractionBits));
    }
  }
  return all;
}

const formats = [
  { name: "half", type: "half", all: values({ exponents: 31, fractionBits: 10, bias: 15 }) },
  ...[-32, -3, 0, 31].flatMap((scale) =>
    [
      { format: "F143", exponents: 16, fractionBits: 3, bias: 8 },
      { format: "F152", exponents: 32, fractionBits: 2, bias: 16 },
    ].map(({ format, ...bits }) => ({
      name: `${format} at scale ${scale}`,
      type: "quarter",
      quarter: { format, scale },
      all: values({ ...bits, scale }),
    })),
  ),
];

describe.each(formats)("$name", ({ type, quarter, all }) => {
  test("keeps every value, and rounds between neighbours to the nearest, ties to even", () => {
    const wrong = [];
    for (let i = 0; i + 1 < all.length; i++) {
      const [low, high] = [all[i], all[i + 1]];
      const middle = (low + high) / 2;
      const cases = [
        [high, high],
        [middle, i % 2 === 0 ? low : high],
        [middle * (1 - 2 ** -50), low],
        [middle * (1 + 2 ** -50), high],
      ];
      for (const [x, want] of cases) {
        if (roundTo(x, type, quarter) !== want || roundTo(-x, type, quarter) !== -want) wrong.push(x);
      }
    }
    expect(wrong).toEqual([]);
  });
});

test("half overflows to infinity and keeps the sign of zero", () => {
  const rounded = roundArrayTo(Float32Array.of(65519, 65520, -1e30, -1e-9, Number.NaN, Infinity), "half");
  expect([...rounded]).toEqual([65504, Infinity, -Infinity, -0, Number.NaN, Infinity]);
});

test("quarter saturates, has one zero and no infinity", () => {
  const rounded = roundArrayTo(Float32Array.of(248, -1e30, -1e-9, -0, Infinity, Number.NaN), "quarter");
  expect([...rounded]).toEqual([240, -240, 0, 0, Number.NaN, Number.NaN]);
  expect(roundTo(1e9, "quarter", { format: "F152", scale: 1 })).toBe(114688);
  expect(() => roundTo(1, "quarter", { format: "F143", scale: 32 })).toThrow(/-32 to 31/);
});
