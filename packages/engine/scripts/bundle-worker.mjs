// Bundles the pool's worker into source strings, one for Node and one for browsers.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

async function bundle(platform) {
  const sources = {
    "#threads": path(`../src/threads/${platform}.ts`),
    "#generators": path(`../../jit/src/generators/${platform}.ts`),
    "#native": path(`../../jit/src/native/${platform}.ts`),
    "@tileconv/jit": path("../../jit/src/index.ts"),
  };
  const fromSource = {
    name: "from-source",
    setup(build) {
      build.onResolve({ filter: /^[#@]/ }, (args) => ({ path: sources[args.path], sideEffects: false }));
      // A worker starts no workers, so it needs no copy of itself.
      build.onResolve({ filter: /worker-source|^node:/ }, (args) => ({
        path: args.path,
        external: true,
        sideEffects: false,
      }));
    },
  };
  const { outputFiles } = await build({
    entryPoints: [path("../src/run/worker-main.ts")],
    bundle: true,
    minify: true,
    write: false,
    platform,
    format: "iife",
    target: "es2022",
    logLevel: "error",
    plugins: [fromSource],
  });
  return `export const ${platform}WorkerSource: string = ${JSON.stringify(outputFiles[0].text)};\n`;
}

mkdirSync(path("../src/generated"), { recursive: true });
writeFileSync(path("../src/generated/worker-source.ts"), (await bundle("node")) + (await bundle("browser")));
