// A chip's graph has millions of cropped views, which differ in little but their offsets. Equal parts are shared while
// they are still in a small table, which holds the latest for each hash.

const SLOTS = 1024;
export const slotOf = (hash: number): number => (Math.imul(hash, 0x9e3779b1) >>> 16) % SLOTS;
export const table = <Item>(): (Item | undefined)[] => new Array(SLOTS).fill(undefined);

const shapes = /* @__PURE__ */ table<readonly number[]>();

/** `shape`, or an equal one. */
export function sharedShape(shape: readonly number[]): readonly number[] {
  let hash = 0;
  for (const size of shape) hash = (Math.imul(hash, 31) + size) | 0;
  const known = shapes[slotOf(hash)];
  if (known?.length === shape.length && known.every((size, axis) => size === shape[axis])) return known;
  shapes[slotOf(hash)] = shape;
  return shape;
}
