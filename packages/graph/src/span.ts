import { gcd } from "@tileconv/target";
import { slotOf, table } from "./recent.js";

/** `count` positions that lie `step` apart along a tensor's axis, and `stride` elements apart in a variable. */
export interface Mode {
  readonly count: number;
  readonly step: number;
  readonly stride: number;
}

/**
 * The positions that a box covers along one axis: `start` plus one multiple of each mode's step. Modes come outermost
 * first and nest like digits, so an axis made of blocked channels is still one span.
 */
export interface Span {
  readonly start: number;
  /** What this axis adds to the box's offset in its variable. */
  readonly offset: number;
  readonly modes: readonly Mode[];
}

export const POINT: Span = { start: 0, offset: 0, modes: [] };

const modeLists = /* @__PURE__ */ table<readonly Mode[]>();
const spans = /* @__PURE__ */ table<Span>();

/** The modes of `count` neighbouring positions. */
function sharedModes(count: number, stride: number): readonly Mode[] {
  if (count < 2) return POINT.modes;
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

/** Puts a mode around others. A mode of one position says nothing, and is dropped. */
export function around(outer: Mode, inner: readonly Mode[]): readonly Mode[] {
  // A spread would leave room for a dozen more, and a chip's graph holds millions of these.
  return outer.count > 1 ? inner.toSpliced(0, 0, outer) : inner;
}

export function line(start: number, count: number, stride: number): Span {
  return { start, offset: 0, modes: sharedModes(count, stride) };
}

/** The distance from the first position to the last. */
export function reach(modes: readonly Mode[]): number {
  let sum = 0;
  for (const mode of modes) sum += (mode.count - 1) * mode.step;
  return sum;
}

/** Joins each pair of neighbouring modes that counts like one. */
export function merged(modes: readonly Mode[]): readonly Mode[] {
  if (modes.length < 2) return modes;
  const result: Mode[] = [];
  for (const mode of modes) {
    const outer = result.at(-1);
    if (outer?.step === mode.step * mode.count && outer.stride === mode.stride * mode.count) {
      result[result.length - 1] = { count: mode.count * outer.count, step: mode.step, stride: mode.stride };
    } else result.push(mode);
  }
  return result;
}

/** The span whose outermost mode is narrowed to `count` positions from its `first`. */
function narrowed(span: Span, first: number, count: number): Span {
  const { step, stride } = span.modes[0];
  return {
    start: span.start + first * step,
    offset: span.offset + first * stride,
    modes:
      step === 1 && span.modes.length === 1
        ? sharedModes(count, stride)
        : around({ count, step, stride }, span.modes.slice(1)),
  };
}

/** The parts of a span within `[begin, end)`, in order: at most two for each mode. */
export function clip(span: Span, begin: number, end: number): Span[] {
  const last = span.start + reach(span.modes);
  if (last < begin || span.start >= end || begin >= end) return [];
  if (span.start >= begin && last < end) return [span];
  const { count, step } = span.modes[0];
  const innerReach = last - span.start - (count - 1) * step;
  const firstWhole = Math.max(0, Math.ceil((begin - span.start) / step));
  const endWhole = Math.min(count, Math.ceil((end - span.start - innerReach) / step));
  const parts = firstWhole > 0 ? clip(narrowed(span, firstWhole - 1, 1), begin, end) : [];
  if (endWhole > firstWhole) parts.push(narrowed(span, firstWhole, endWhole - firstWhole));
  const after = Math.max(endWhole, firstWhole);
  if (after < count) parts.push(...clip(narrowed(span, after, 1), begin, end));
  return parts;
}

export function shifted(span: Span, by: number): Span {
  return by === 0 ? span : { start: span.start + by, offset: span.offset, modes: span.modes };
}

export function mirrored(span: Span, size: number): Span {
  return {
    start: size - 1 - span.start - reach(span.modes),
    offset: span.modes.reduce((sum, mode) => sum + (mode.count - 1) * mode.stride, span.offset),
    modes: span.modes.map((mode) => ({ ...mode, stride: 0 - mode.stride })),
  };
}

/** One axis as two, of rows and of columns. It takes several pieces where a mode runs across the end of a row. */
export function split(span: Span, columns: number): [row: Span, column: Span][] {
  const pieces: [Span, Span][] = [];
  const visit = (whole: Span, known: readonly Mode[]): void => {
    const down = [...known, ...whole.modes.filter((mode) => mode.step % columns === 0)];
    const across = { ...whole, modes: whole.modes.filter((mode) => mode.step % columns !== 0) };
    const row = Math.floor(across.start / columns);
    const lastRow = Math.floor((across.start + reach(across.modes)) / columns);
    if (row === lastRow) {
      const modes = down.sort((a, b) => b.step - a.step).map((mode) => ({ ...mode, step: mode.step / columns }));
      pieces.push([{ start: row, offset: 0, modes: merged(modes) }, shifted(across, -row * columns)]);
      return;
    }
    const { count, step, stride } = across.modes[0];
    const period = columns / gcd(columns, step);
    if (count >= 2 * period) {
      const periods = { count: Math.floor(count / period), step: step * period, stride: stride * period };
      visit(narrowed(across, 0, period), [...down, periods]);
      if (count % period > 0) visit(narrowed(across, periods.count * period, count % period), down);
    } else if (step > columns) {
      for (let i = 0; i < count; i++) visit(narrowed(across, i, 1), down);
    } else {
      for (let r = row; r <= lastRow; r++) {
        for (const part of clip(across, r * columns, (r + 1) * columns)) visit(part, down);
      }
    }
  };
  visit(span, []);
  return pieces;
}

/** Where only one mode moves on and off the grid, it does so periodically, and the result is one span. */
function sampledAlong(span: Span, along: Mode, step: number): Span[] {
  const period = step / gcd(step, along.step);
  for (let first = 0; first < Math.min(period, along.count); first++) {
    const start = span.start + first * along.step;
    if (start % step !== 0) continue;
    const kept = {
      count: Math.ceil((along.count - first) / period),
      step: along.step * period,
      stride: along.stride * period,
    };
    const modes = span.modes.map((mode) => (mode === along ? kept : mode)).filter((mode) => mode.count > 1);
    const renumbered = merged(modes.map((mode) => ({ ...mode, step: mode.step / step })));
    return [{ start: start / step, offset: span.offset + first * along.stride, modes: renumbered }];
  }
  return [];
}

/** Every `step`th position from 0, renumbered. */
export function sampled(span: Span, step: number): Span[] {
  if (step === 1) return [span];
  const uneven = span.modes.filter((mode) => mode.step % step !== 0);
  if (uneven.length === 1) return sampledAlong(span, uneven[0], step);
  return split(span, step)
    .filter(([, column]) => column.start === 0)
    .map(([row, column]) => ({ ...row, offset: row.offset + column.offset }));
}
