// A chip's graph has millions of views, which differ in little but their offsets. Equal parts are shared while they are
// still in a small table, which holds the latest for each hash.
import type { Mode, Span } from "./span.js";

const SLOTS = 1024;
const slotOf = (hash: number): number => (Math.imul(hash, 0x9e3779b1) >>> 16) % SLOTS;
const table = <Item>(): (Item | undefined)[] => new Array(SLOTS).fill(undefined);

const shapes = /* @__PURE__ */ table<readonly number[]>();
const modeLists = /* @__PURE__ */ table<readonly Mode[]>();
const spans = /* @__PURE__ */ table<Span>();

/** `shape`, or an equal one. */
export function sharedShape(shape: readonly number[]): readonly number[] {
  let hash = 0;
  for (const size of shape) hash = (Math.imul(hash, 31) + size) | 0;
  const known = shapes[slotOf(hash)];
  if (known?.length === shape.length && known.every((size, axis) => size === shape[axis])) return known;
  shapes[slotOf(hash)] = shape;
  return shape;
}

const NO_MODES: readonly Mode[] = [];

/** The modes of `count` neighbouring positions. */
export function sharedModes(count: number, stride: number): readonly Mode[] {
  if (count < 2) return NO_MODES;
  const slot = slotOf(31 * stride + count);
  const known = modeLists[slot];
  if (known?.[0].count !== count || known[0].stride !== stride) modeLists[slot] = [{ count, step: 1, stride }];
  return modeLists[slot] as readonly Mode[];
}

/** The span of a whole axis of `count` positions. */
export function sharedSpan(offset: number, count: number, stride: number): Span {
  const [slot, modes] = [slotOf(31 * offset + count), sharedModes(count, stride)];
  const known = spans[slot];
  if (known?.offset !== offset || known.modes !== modes) spans[slot] = { start: 0, offset, modes };
  return spans[slot] as Span;
}
