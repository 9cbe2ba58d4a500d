import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { availableBackends } from "@tileconv/jit";
import { peerFile } from "./peers.js";

const PEERS = ["onnxruntime-node", "onnxruntime-web", "@tensorflow/tfjs-backend-wasm"];

/** What a reader needs to know of where figures were measured. */
export function describeMachine({
  relaxedNode,
  chromium,
}: {
  relaxedNode?: string;
  chromium?: string;
}): Record<string, string> {
  const ask = (program: string): string => execFileSync(program, ["--version"], { encoding: "utf8" }).trim();
  const versionOf = (peer: string): string => JSON.parse(readFileSync(peerFile(peer, "package.json"), "utf8")).version;
  return {
    processor: `${cpus()[0].model.trim()}, ${availableParallelism()} threads`,
    "back ends": availableBackends().join(", "),
    node: process.version,
    ...(relaxedNode && { "relaxed node": ask(relaxedNode) }),
    ...(chromium && { chromium: ask(chromium) }),
    ...Object.fromEntries(PEERS.map((peer) => [peer, versionOf(peer)])),
  };
}
