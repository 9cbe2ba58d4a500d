import { parse } from "csv-parse/sync";
import { afterEach, expect, test, vi } from "vitest";
import { withProgress } from "../src/cli/output/progress.js";
import { tableCsv, tableLines } from "../src/cli/output/table.js";
import { jsonText } from "../src/cli/output/text.js";

const columns = [
  { key: "name", title: "layer", value: (row) => row.name },
  { key: "unused", title: "unused", value: () => undefined },
  { key: "cycles", title: "cycles", value: (row) => row.cycles },
];

afterEach(() => vi.useRealTimers());

test("a table is aligned by what a terminal shows", () => {
  const rows = [
    { name: "畳み込み", cycles: 1234567 },
    { name: "b", cycles: 8 },
  ];
  expect(tableLines({ columns, rows, total: { name: "total", cycles: 1234575 } })).toEqual([
    "layer        cycles",
    "────────  ─────────",
    "畳み込み  1,234,567",
    "b                 8",
    "────────  ─────────",
    "total     1,234,575",
  ]);
});

test("escapes stay text in a table and in JSON", () => {
  const name = "\x1b[2J\x9b1m\r\u202e";
  expect(tableLines({ columns, rows: [{ name }] })[2]).toBe("\\u001b[2J\\u009b1m\\u000d\\u202e");
  expect(jsonText({ name })).toMatch(/^[ -~\n]*$/);
  expect(JSON.parse(jsonText({ name }))).toEqual({ name });
});

test("formulas stay text in CSV, and numbers stay numbers", () => {
  const rows = ["=1+1", "+1", "-1", "@A1", " =1", 'a,"b"', "a;=1"].map((name) => ({ name, cycles: -5 }));
  const csv = tableCsv({ columns, rows });
  const records = parse(csv, { columns: true });
  expect(records.map(({ name }) => name)).toEqual(["'=1+1", "'+1", "'-1", "'@A1", "' =1", 'a,"b"', "a;=1"]);
  expect(csv).toContain('"a;=1",,-5\n');
});

test.each([
  [true, 2000, /50% {2}2 s, about 2 s left.\S\[K$/s],
  [true, 100, /^$/],
  [false, 2000, /^$/],
])("progress on a terminal (%s) over %i ms", async (isTTY, milliseconds, expected) => {
  vi.useFakeTimers();
  let written = "";
  const work = async (report) => {
    report(0.5);
    vi.advanceTimersByTime(milliseconds);
    throw new Error("stopped");
  };
  const stream = { isTTY, columns: 80, write: (text) => (written += text) };
  await expect(withProgress("planning", work, stream)).rejects.toThrow("stopped");
  expect(written).toMatch(expected);
  expect(vi.getTimerCount()).toBe(0);
});
