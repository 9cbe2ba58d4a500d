import { describe, expect, test } from "vitest";
import { ratioChart } from "../src/chart.js";
import { checkAnswer } from "../src/contest.js";
import { summary } from "../src/print.js";
import { rowFigures } from "../src/sections/ratios.js";
import { bestOfRounds } from "../src/timing.js";

const row = {
  name: "Row",
  threads: 2,
  threadGain: 1.7,
  goals: { native: 2, wasm: 1.5 },
  workloads: [{ name: "a", mostLoadSeconds: 1 }, { name: "b" }],
};

function comparison(workload, peerMs, oursMs, oneThreadMs) {
  const timing = (label, ms) => ({ label, ms, loadMs: 400, error: 0 });
  const [peer, ours] = [timing("peer", peerMs), timing("avx2", oursMs)];
  return { row: "Row", workload, column: "native", peer, ours, others: [timing("1 thread", oneThreadMs)] };
}

const comparisons = [comparison("a", 18, 1, 1.5), comparison("b", 1, 2, 4)];

test("a row is the geometric mean of its ratios, and its worst workload is named", () => {
  const figures = rowFigures(row, "native", comparisons);
  expect(figures).toMatchObject([
    { name: "Row: native", value: expect.closeTo(3), goal: { atLeast: 2 } },
    { name: "Row: native, least", value: 0.5, note: "b" },
    { name: "Loading a: native", value: 0.4, goal: { atMost: 1 } },
    { name: "Row: least gain over one thread", value: 1.5, note: "a" },
  ]);
  const text = summary({ figures, skipped: ["vgg19"], failures: [] });
  expect(text.match(/MISSED/g)).toHaveLength(2);
  expect(text).toContain("2 of 4 goals met\nNo data for vgg19");
});

test("a model that stays on one thread is not held to a gain from two", () => {
  const [a, b] = comparisons;
  const alone = { ...a, ours: { ...a.ours, threadsUsed: 1 } };
  expect(rowFigures(row, "native", [alone, b]).at(-1)).toMatchObject({ value: 2, note: "b" });
  expect(rowFigures(row, "native", [alone]).at(-1)).toMatchObject({ value: 1.5, note: "it stays on one thread" });
});

test("a row with a workload missing says so", () => {
  expect(rowFigures(row, "native", comparisons.slice(1))[0].note).toBe("only 1 of 2");
});

test("engines alternate, and each keeps its best time", async () => {
  const times = [5, 9, 3, 8, 4, 10];
  const turn = async () => times.shift();
  expect(await bestOfRounds([turn, turn], 3)).toEqual([3, 8]);
});

describe("checking an answer", () => {
  const expected = { y: Float32Array.of(1, -8) };

  test("gives the error against the largest magnitude", () => {
    expect(checkAnswer({ y: Float32Array.of(1.5, -8) }, expected, 0.1)).toBe(1 / 16);
  });

  test.each([
    ["a wrong value", { y: Float32Array.of(2, -8) }],
    ["a NaN", { y: Float32Array.of(Number.NaN, -8) }],
    ["a short output", { y: Float32Array.of(1) }],
    ["a missing output", {}],
  ])("refuses %s", (_, actual) => {
    expect(() => checkAnswer(actual, expected, 0.1)).toThrow(/output y is off/);
  });
});

test("the chart is an SVG with each ratio on it", () => {
  expect(ratioChart(comparisons)).toMatch(/^<svg[^>]* xmlns=.*>18\.00×<.*>0\.50×</s);
});
