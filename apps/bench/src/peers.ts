import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder, outside the workspace, that the peers are installed in. */
export const peersFolder = fileURLToPath(new URL("../peers/", import.meta.url));

export const requirePeer = createRequire(join(peersFolder, "package.json"));

/** The path of a file in an installed peer. */
export function peerFile(peer: string, path: string): string {
  return join(peersFolder, "node_modules", peer, path);
}

/** npm writes this record last, so a half-finished installation does not count. */
export function peersAreInstalled(): boolean {
  return existsSync(peerFile(".", ".package-lock.json"));
}

/** What is used of onnxruntime's two builds, which share one API. */
export interface Onnxruntime {
  env: { wasm: { numThreads?: number } };
  Tensor: new (type: string, data: ArrayBufferView, dims: readonly number[]) => OnnxruntimeTensor;
  InferenceSession: { create(bytes: Uint8Array, options?: object): Promise<OnnxruntimeSession> };
}

export interface OnnxruntimeTensor {
  readonly data: Float32Array;
  readonly dims: readonly number[];
}

export interface OnnxruntimeSession {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  run(feeds: Record<string, OnnxruntimeTensor>): Promise<Record<string, OnnxruntimeTensor>>;
  release(): Promise<void>;
}

export function loadOnnxruntime(build: "node" | "web"): Onnxruntime {
  return requirePeer(`onnxruntime-${build}`);
}
