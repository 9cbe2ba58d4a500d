import { chips } from "./chips.js";
import type { HostTarget, Target, TargetName } from "./target.js";

/** The most threads that a host target may have. */
export const MAX_THREADS = 256;

/** Selects a target, or a part of one. */
export interface TargetOptions {
  /** A name or a description. The default is `"host"`. */
  readonly target?: TargetName | Target;
  /** Uses only this many of a chip's tiles. */
  readonly tiles?: number;
  /** Uses this many of the host's threads. */
  readonly threads?: number;
}

/** A host with the vectors that every WebAssembly runtime has, and caches that most cores exceed. */
const portableHost: HostTarget = {
  kind: "host",
  name: "host",
  tiles: 1,
  tileMemoryBytes: 512 * 1024,
  nearCacheBytes: 32 * 1024,
  sharedCacheBytes: 16 * 1024 * 1024,
  vectorLanes: 4,
  vectorRegisters: 14,
  fusedMultiplyAdd: false,
};

function checkCount(name: string, value: number, most: number, owner: string): number {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new RangeError(`${name} is ${value}, but ${owner} takes a whole number from 1 to ${most}`);
}

function lookUp(target: TargetName | Target, host: Partial<HostTarget>): Target {
  if (target === "host") return { ...portableHost, ...host };
  if (typeof target === "string" && Object.hasOwn(chips, target)) return chips[target];
  if (typeof target === "object" && (target?.kind === "chip" || target?.kind === "host")) return target;
  const names = ["host", ...Object.keys(chips)].join(", ");
  throw new TypeError(`unknown target ${JSON.stringify(target)}: use ${names} or a description of one`);
}

/**
 * The target that `options` select. `host` holds what is known of this machine and serves the name `"host"`;
 * `detectHost` of `@tileconv/jit` finds it out.
 */
export function resolveTarget(options: TargetOptions = {}, host: Partial<HostTarget> = {}): Target {
  const target = lookUp(options.target ?? "host", host);
  if (target.kind === "host") {
    const threads = options.threads ?? options.tiles ?? Math.min(target.tiles, MAX_THREADS);
    return { ...target, tiles: checkCount("threads", threads, MAX_THREADS, "the host") };
  }
  if (options.tiles === undefined) return target;
  return { ...target, tiles: checkCount("tiles", options.tiles, target.tiles, target.name) };
}
