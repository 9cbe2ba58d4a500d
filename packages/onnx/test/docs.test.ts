import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { LIMITS } from "../src/limits.js";
import { OPERATOR_GROUPS, OPSETS } from "../src/operators/index.js";

const path = fileURLToPath(new URL("../../../docs/onnx.md", import.meta.url));

function table(heads, rows) {
  return [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function operatorTable() {
  const rows = Object.entries(OPERATOR_GROUPS).flatMap(([group, operators]) =>
    Object.entries(operators).map(([op, { attributes = [], note = "" }], index) => {
      const names = attributes.toSorted().map((name) => `\`${name}\``);
      return [index === 0 ? `**${group}**` : "", op, names.join(", "), note];
    }),
  );
  return `Opsets ${OPSETS.oldest} to ${OPSETS.newest}.\n\n${table(["", "Operator", "Attributes", "Notes"], rows)}`;
}

function limitTable() {
  const meanings = {
    fileBytes: "Bytes in a model or tensor file",
    nodes: "Nodes; also initializers",
    ports: "Inputs; also outputs",
    operandsPerNode: "Inputs or outputs of one node",
    attributesPerNode: "Attributes of one node",
    attributeLength: "Values in one attribute",
    rank: "Axes of a tensor",
    tensorElements: "Elements of a tensor",
    tableEntries: "Indices of a Gather; taps along one axis of a Resize",
    constantBytes: "Bytes of weights once widened; and again of the constants folded from them",
  };
  return table(
    ["What", "At most"],
    Object.entries(LIMITS).map(([name, most]) => [meanings[name], most.toLocaleString("en")]),
  );
}

// `vitest run -u packages/onnx/test/docs.test.ts` writes the tables anew.
test("the tables in docs/onnx.md are those of the code", async () => {
  const tables = { operators: operatorTable(), limits: limitTable() };
  const page = readFileSync(path, "utf8");
  const generated = /(<!-- generated: (\w+) -->\n)[\s\S]*?(<!-- end -->)/g;
  expect([...page.matchAll(generated)].map((match) => match[2])).toEqual(Object.keys(tables));
  await expect(page.replace(generated, (_, start, name, end) => `${start}${tables[name]}\n${end}`)).toMatchFileSnapshot(
    path,
  );
});
