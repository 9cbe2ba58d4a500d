import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

/** Bottom-up. A package may import only those before it. */
const ORDER = "target cost jit graph engine codelets planner reduce winograd conv nn onnx report tileconv".split(" ");

const packages = new URL("../packages/", import.meta.url);

function importsOf(name: string) {
  const source = new URL(`${name}/src/`, packages);
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) =>
    /^(?!generated).*\.ts$/.test(file),
  );
  return files.flatMap((file) => {
    const url = new URL(file, source);
    const specifiers = readFileSync(url, "utf8").matchAll(/(?:\bfrom|\bimport\(?) ?"([^"]+)"/g);
    return [...specifiers].map(([, specifier]) => ({ file, specifier, url }));
  });
}

test("the order names every package", () => {
  expect(readdirSync(packages).sort()).toEqual(ORDER.toSorted());
});

test.each(ORDER)("%s imports only the packages below it, and only by name", (name) => {
  const below = ORDER.slice(0, ORDER.indexOf(name)).map((other) => `@tileconv/${other}`);
  const home = new URL(`${name}/`, packages).href;
  const imports = importsOf(name);
  const strays = imports.filter(({ specifier, url }) =>
    specifier.startsWith(".")
      ? !new URL(specifier, url).href.startsWith(home)
      : /^@?tileconv/.test(specifier) && !below.includes(specifier),
  );
  expect(imports.length).toBeGreaterThan(0);
  expect(strays.map(({ file, specifier }) => `${file}: ${specifier}`)).toEqual([]);
});
