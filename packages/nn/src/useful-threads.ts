import { totalMacs } from "./layers.js";
import type { Definition } from "./network/node.js";
import type { Settings } from "./settings.js";
import { elementCount } from "./shape.js";

/** Some 20 µs of arithmetic. A thread with less to do costs more in waking, and in moving data, than it saves. */
const MIN_MACS_PER_THREAD = 1e6;
const MACS_PER_ELEMENT = 8;

/** Keeps a small network on few threads, unless pinned plans say how many it uses. */
export function withUsefulThreads(settings: Settings, definition: Definition): Settings {
  const { target, plans } = settings;
  if (target.kind !== "host" || plans.size > 0) return settings;
  const elements = definition.nodes.reduce((sum, { shape }) => sum + elementCount(shape), 0);
  const useful = Math.floor((totalMacs(definition) + MACS_PER_ELEMENT * elements) / MIN_MACS_PER_THREAD);
  const threads = Math.max(1, Math.min(target.tiles, useful));
  return { ...settings, target: { ...target, tiles: threads }, conv: { ...settings.conv, threads } };
}
