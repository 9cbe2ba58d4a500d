import { probeCpu } from "#generators";
import { countProcessors } from "#native";
import type { Backend, BackendName } from "./language/types.js";
import { probeWasm } from "./wasm/probe.js";
import type { Cpu } from "./x86/cpu.js";

/** Fastest first. */
const NAMES: readonly BackendName[] = ["avx512", "avx2", "wasm"];

let cpu: Cpu | Error | undefined;
let processors: ReturnType<typeof countProcessors> | undefined;
const outcomes = /* @__PURE__ */ new Map<BackendName | "auto", Backend | Error>();

/**
 * The back end of that name, or for `"auto"` the fastest that works here. Throws, saying why, if it cannot run.
 * The machine is asked once, and naming `"wasm"` loads no native code.
 */
export function resolveBackend(choice: BackendName | "auto" = "auto"): Backend {
  if (choice !== "auto" && !NAMES.includes(choice)) {
    throw new RangeError(`backend is ${JSON.stringify(choice)}, but must be one of auto, ${NAMES.join(", ")}`);
  }
  const outcome = outcomeOf(choice);
  if (outcome instanceof Error) throw new Error(`backend "${choice}" cannot run here: ${outcome.message}`);
  return outcome;
}

/** The back ends that work here, fastest first. */
export function availableBackends(): BackendName[] {
  return NAMES.filter((name) => !(outcomeOf(name) instanceof Error));
}

/** What a planner needs to know of this machine. The caches are known only on a native back end. */
export interface HostDescription {
  /** Threads worth using: one for each core that this process is allowed. */
  readonly tiles: number;
  readonly vectorLanes: number;
  readonly vectorRegisters: number;
  readonly fusedMultiplyAdd: boolean;
  /** Given only if the processor takes a vector in two halves. */
  readonly cyclesPerVector?: number;
  /** Given only if a core is known to stream from memory faster than most. */
  readonly memoryBytesPerCycle?: number;
  /** The L2 cache. */
  readonly tileMemoryBytes?: number;
  /** The L1 data cache. */
  readonly nearCacheBytes?: number;
  /** The L3 cache. */
  readonly sharedCacheBytes?: number;
}

/** Describes this machine as a back end sees it. */
export function detectHost(backend: BackendName | "auto" = "auto"): HostDescription {
  const { name, lanes, registers, fusedMultiplyAdd } = resolveBackend(backend);
  const known = name === "wasm" || cpu instanceof Error ? undefined : cpu;
  processors ??= countProcessors();
  // A process held to a few of many processors is taken to have a core for each.
  const cores = Math.ceil(processors.installed / (known?.threadsPerCore ?? 1));
  const caches = ["nearCacheBytes", "tileMemoryBytes", "sharedCacheBytes"]
    .map((key, index) => [key, known?.cacheBytes.get(index + 1)])
    .filter(([, bytes]) => bytes !== undefined);
  return {
    tiles: Math.min(processors.allowed, cores),
    vectorLanes: lanes,
    vectorRegisters: registers,
    fusedMultiplyAdd,
    ...(name === "avx512" && known?.halvesWideVectors ? { cyclesPerVector: 2 } : {}),
    ...(known?.memoryBytesPerCycle ? { memoryBytesPerCycle: known.memoryBytesPerCycle } : {}),
    ...Object.fromEntries(caches),
  };
}

function outcomeOf(choice: BackendName | "auto"): Backend | Error {
  const outcome = outcomes.get(choice) ?? attempt(() => Object.freeze(probe(choice)));
  outcomes.set(choice, outcome);
  return outcome;
}

function probe(choice: BackendName | "auto"): Backend {
  if (choice === "wasm") return probeWasm();
  if (choice === "auto") {
    const widest = outcomeOf("avx512");
    const native = widest instanceof Error ? outcomeOf("avx2") : widest;
    return native instanceof Error ? { ...probeWasm(), note: native.message } : native;
  }
  cpu ??= attempt(probeCpu);
  if (cpu instanceof Error) throw cpu;
  if (cpu.missing[choice].length > 0) throw new Error(`this machine lacks ${cpu.missing[choice].join(", ")}`);
  const lanes = choice === "avx512" ? 16 : 8;
  return { name: choice, lanes, registers: 2 * lanes, fusedMultiplyAdd: true };
}

function attempt<T>(action: () => T): T | Error {
  try {
    return action();
  } catch (error) {
    return error instanceof Error ? error : new Error(String(error));
  }
}
