import { preview } from "vite";
import { onTestFinished } from "vitest";

export const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Serves a folder's files, with `headers`, until the test ends. Gives its address. */
export async function serve(folder: string, headers = {}) {
  const server = await preview({
    configFile: false,
    root: folder,
    logLevel: "error",
    build: { outDir: "." },
    preview: { host: "127.0.0.1", port: 0, headers },
  });
  onTestFinished(() => server.close());
  return server.resolvedUrls.local[0];
}
