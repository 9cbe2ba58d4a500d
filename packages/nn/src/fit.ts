import type { Chips } from "@tileconv/conv";
import { type Profile, type ProfileOptions, profileLayers, type Steps } from "@tileconv/engine";
import type { Lowered } from "./lower/lower.js";
import type { Settings } from "./settings.js";

/** A network's graph for a chip, with its profile. */
export interface Fitted extends Lowered {
  readonly profile: Profile;
}

/** Each attempt builds and profiles the whole network. The last asks for the least memory where it still overflows. */
const MAX_ATTEMPTS = 4;

/** A graph of more steps times tiles takes half a minute to build. A profile of training builds it once. */
const MOST_REBUILT = 2 ** 21;

/** The share of a tile that is kept free, since a leaner plan tends to have more code. */
const MARGIN = 0.02;

const excessBytes = ({ steps }: Profile): number =>
  steps.reduce((most, { overflowBytes = 0 }) => Math.max(most, overflowBytes), 0);

/** Whether even the mean tile is too full in a step that no plan shapes. */
function isHopeless({ profile, plans }: Fitted): boolean {
  const [{ steps, tiles, target }, planned] = [profile, new Set([...plans.values()].map(({ name }) => name))];
  const others = profileLayers(profile, [...planned]).filter(({ name }) => !planned.has(name));
  return (
    tiles.alwaysLiveBytes.every((bytes) => bytes > target.tileMemoryBytes) ||
    others.some((layer) => layer.steps.some((step) => steps[step].liveBytes > target.tiles * target.tileMemoryBytes))
  );
}

/** For each layer that overflows and could still give way, the share of a tile that is left for its temporaries. */
function roomLeft({ plans, profile: whole }: Fitted, settings: Settings): Map<string, number> {
  const free = [...plans.values()].filter(
    ({ name, options }) => !settings.plans.has(name) && options.availableMemoryProportion !== 0,
  );
  const names = [...plans.values()].map(({ name }) => name);
  const room = new Map<string, number>();
  for (const layer of profileLayers(whole, names)) {
    const overflowBytes = Math.max(0, ...layer.steps.map((step) => whole.steps[step].overflowBytes ?? 0));
    const own = free.filter(({ name }) => name === layer.name);
    if (overflowBytes === 0 || own.length === 0) continue;
    const { tileMemoryBytes } = whole.target;
    const used = Math.max(...own.map(({ plan }) => plan.cost.tempBytes)) / tileMemoryBytes;
    const allowed = Math.min(used, settings.memoryProportions?.get(layer.name) ?? used);
    room.set(layer.name, Math.max(0, allowed - overflowBytes / tileMemoryBytes - MARGIN));
  }
  return room;
}

/**
 * Lowers a network for a chip. A layer is planned as if alone, but shares its tiles with the others' weights, with
 * live activations and with all the code, and only the graph knows their size. So a layer that overflows is planned
 * again for the room that it was left, unless the user set the proportion. If nothing fits, the nearest miss is given.
 */
export function* lowerToFit<Built extends Lowered>(
  build: (settings: Settings) => Steps<Built>,
  given: Settings,
  options?: ProfileOptions,
): Steps<Built & Fitted> {
  const { profile } = given.chips as Chips;
  let settings = given;
  let best: (Built & Fitted) | undefined;
  for (let attempt = 1; ; attempt++) {
    const lowered = yield* build(settings);
    const fitted = {
      ...lowered,
      profile: profile(lowered.graph, lowered.program, { ...options, resident: lowered.resident }),
    };
    if (!fitted.profile.overflow || given.conv.availableMemoryProportion !== undefined) return fitted;
    if (!best || excessBytes(fitted.profile) < excessBytes(best.profile)) best = fitted;
    const room = roomLeft(fitted, settings);
    const isLarge =
      given.trains && given.isOnlyCosted && fitted.profile.steps.length * fitted.graph.tiles > MOST_REBUILT;
    if (attempt === MAX_ATTEMPTS || isLarge || room.size === 0 || isHopeless(fitted)) return best;
    if (attempt === MAX_ATTEMPTS - 1) for (const name of room.keys()) room.set(name, 0);
    const memoryProportions = new Map([...(settings.memoryProportions ?? []), ...room]);
    settings = { ...given, memoryProportions, onProgress: undefined };
  }
}
