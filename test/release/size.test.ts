import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { root } from "../support/workspace.js";

test.for([
  { name: "compileConv", budgetBytes: 100_000 },
  { name: "loadModel", budgetBytes: 200_000 },
])("$name for the browser is under $budgetBytes bytes, gzipped", async ({ name, budgetBytes }) => {
  const { outputFiles } = await build({
    stdin: { contents: `export { ${name} } from "./packages/tileconv/dist/index.js";`, resolveDir: root },
    // Without this, the workspace's paths would lead to the packages' source.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  const bytes = gzipSync(outputFiles[0].contents).length;
  console.log(`${name}: ${bytes} bytes`);
  expect(bytes).toBeLessThan(budgetBytes);
});
