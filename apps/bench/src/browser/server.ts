import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import type { Answer } from "../engines/engine.js";
import { peerFile } from "../peers.js";

const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

function pageScript(): string {
  const entryPoints = [fileURLToPath(new URL("./page.js", import.meta.url))];
  return buildSync({ entryPoints, bundle: true, globalName: "tasks", tsconfigRaw: {}, write: false }).outputFiles[0]
    .text;
}

/** Serves the page, onnxruntime-web and one model on the loopback address, and gathers the page's outputs in `answer`. */
export async function servePage(modelPath: string, answer: Answer): Promise<Server> {
  async function respond(request: IncomingMessage): Promise<[type: string, body: string | Buffer]> {
    const url = request.url ?? "/";
    if (url === "/page.js") return ["text/javascript; charset=utf-8", pageScript()];
    if (url === "/model.onnx") return ["application/octet-stream", await readFile(modelPath)];
    if (url.startsWith("/onnxruntime/")) {
      const file = await readFile(peerFile("onnxruntime-web", `dist/${basename(url)}`));
      return [url.endsWith(".wasm") ? "application/wasm" : "text/javascript", file];
    }
    if (url.startsWith("/answer/")) {
      answer[decodeURIComponent(basename(url))] = new Float32Array(new Uint8Array(await buffer(request)).buffer);
    }
    return ["text/html", '<!doctype html><script src="/page.js"></script>'];
  }
  const server = createServer((request, response) => {
    respond(request).then(
      ([type, body]) => response.writeHead(200, { ...ISOLATION, "Content-Type": type }).end(body),
      (error: Error) => response.writeHead(500).end(error.message),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
