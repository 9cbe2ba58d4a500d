import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

// Tests import packages by name and get their source, so one package can be tested without a build.
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name.replace("*", "([a-z]+)")}$`),
  replacement: fileURLToPath(new URL(path, import.meta.url)).replace("*", () => "$1"),
}));

export default defineConfig({
  resolve: { alias },
  test: {
    include: ["{packages,apps}/*/test/**/*.test.ts", "test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
