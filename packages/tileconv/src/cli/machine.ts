import { existsSync } from "node:fs";
import { type BackendName, detectHost } from "@tileconv/jit";
import { chips, parseTarget, resolveTarget, type Target, type TargetName } from "@tileconv/target";
import { quoted, within } from "./errors.js";
import { MAX_TEXT_BYTES, readJson } from "./files/read.js";
import { counted, figure } from "./output/text.js";

export interface MachineFlags {
  readonly target?: string;
  readonly tiles?: number;
  readonly threads?: number;
  readonly backend?: BackendName | "auto";
}

export const TARGET_NAMES = ["host", ...Object.keys(chips)] as TargetName[];

/** A built-in target by its name, or the one in a file. */
export function findTarget(nameOrPath: string, backend?: MachineFlags["backend"]): Target {
  const name = TARGET_NAMES.find((known) => known === nameOrPath.toLowerCase());
  if (name) return resolveTarget({ target: name }, name === "host" ? detectHost(backend) : {});
  if (!existsSync(nameOrPath)) {
    throw new Error(`the target ${quoted(nameOrPath)} is neither a file nor one of ${TARGET_NAMES.join(", ")}`);
  }
  return within(nameOrPath, () => parseTarget(readJson(nameOrPath, MAX_TEXT_BYTES), detectHost(backend)));
}

export function chooseTarget({ target = "host", tiles, threads, backend }: MachineFlags): Target {
  return resolveTarget({ target: findTarget(target, backend), tiles, threads });
}

export function targetText(target: Target): string {
  if (target.kind === "host") return `${target.name} (${counted(target.tiles, "thread")})`;
  const memory = `${figure(target.tileMemoryBytes / 1024)} KiB`;
  return `${target.name} (${counted(target.tiles, "tile")} of ${memory}, ${target.clockMHz} MHz)`;
}

export function runHeading({ title, target, pass }: { title: string; target: Target; pass: string }): string {
  return `${title} on ${targetText(target)}, ${pass === "training" ? "one training step" : `${pass} pass`}`;
}
