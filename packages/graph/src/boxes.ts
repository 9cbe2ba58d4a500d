import {
  around,
  clip,
  line,
  type Mode,
  merged,
  reach,
  type Span,
  sampled,
  sharedSpan,
  shifted,
  split,
} from "./span.js";
import type { Box } from "./variable.js";

/** The strides of a row-major array, in elements. */
export function denseStrides(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 2; axis >= 0; axis--) strides[axis] = strides[axis + 1] * shape[axis + 1];
  return strides;
}

export function zeroBox(shape: readonly number[]): Box {
  return { variable: undefined, offset: 0, spans: shape.map((size) => line(0, size, 0)), advances: [] };
}

export function withSpans({ variable, offset, advances }: Box, spans: readonly Span[]): Box {
  return { variable, offset, spans, advances };
}

/** A box with other spans in the place of the one at `axis`. */
export function respanned(box: Box, axis: number, spans: readonly Span[], extraOffset = 0): Box {
  return {
    variable: box.variable,
    offset: box.offset + extraOffset,
    spans: box.spans.toSpliced(axis, 1, ...spans),
    advances: box.advances,
  };
}

export function mapSpans(boxes: readonly Box[], axis: number, change: (span: Span) => Span[]): Box[] {
  const result: Box[] = [];
  for (const { variable, offset, spans, advances } of boxes) {
    for (const span of change(spans[axis])) {
      const changed = spans.slice();
      changed[axis] = span;
      result.push({ variable, offset, spans: changed, advances });
    }
  }
  return result.length === 1 ? [result[0]] : result;
}

export function sliceSpan(span: Span, begin: number, end: number, step = 1): Span[] {
  const parts = clip(span, begin, end);
  for (let i = 0; i < parts.length; i++) parts[i] = shifted(parts[i], -begin);
  return step === 1 ? parts : parts.flatMap((part) => sampled(part, step));
}

/** A slice of a span that covers its axis, if that is one span. */
export function slicedWhole(span: Span, begin: number, end: number): Span | undefined {
  const { offset, modes } = span;
  if (modes.length === 1) {
    const [{ stride }] = modes;
    return sharedSpan(offset + begin * stride, end - begin, stride);
  }
  const parts = sliceSpan(span, begin, end);
  return parts.length === 1 ? parts[0] : undefined;
}

/** All of a box's axes as one. */
export function flatSpan(box: Box, shape: readonly number[]): Span {
  const modes: Mode[] = [];
  let start = 0;
  let offset = 0;
  for (let axis = shape.length - 1, unit = 1; axis >= 0; unit *= shape[axis--]) {
    const span = box.spans[axis];
    start += span.start * unit;
    offset += span.offset;
    for (let i = span.modes.length - 1; i >= 0; i--) {
      const { count, step, stride } = span.modes[i];
      modes.push({ count, step: step * unit, stride });
    }
  }
  return { start, offset, modes: merged(modes.reverse()) };
}

/** A flat span as one span for each axis of `shape`, if no mode runs across the end of a row part of the way. */
function cleanlyUnflattened(flat: Span, shape: readonly number[]): Span[] | undefined {
  const spans: Span[] = [];
  let next = flat.modes.length - 1;
  let mode: Mode | undefined = flat.modes[next];
  for (let axis = shape.length - 1, unit = 1; axis >= 0; unit *= shape[axis--]) {
    const size = shape[axis];
    const start = Math.floor(flat.start / unit) % size;
    const modes: Mode[] = [];
    let last = start;
    while (mode && mode.step < unit * size) {
      const step: number = mode.step / unit;
      const whole: boolean = last + (mode.count - 1) * step < size;
      const count: number = whole ? mode.count : size / step;
      if (!Number.isInteger(step) || !Number.isInteger(count) || mode.count % count !== 0) return undefined;
      last += (count - 1) * step;
      if (last >= size) return undefined;
      modes.push({ count, step, stride: mode.stride });
      mode = whole ? flat.modes[--next] : { count: mode.count / count, step: unit * size, stride: mode.stride * count };
    }
    spans.push({ start, offset: axis === shape.length - 1 ? flat.offset : 0, modes: modes.reverse() });
  }
  return spans.reverse();
}

export function reshapeBox(box: Box, from: readonly number[], to: readonly number[]): Box[] {
  const flat = flatSpan(box, from);
  if (to.length === 0) return [{ ...box, offset: box.offset + flat.offset, spans: [] }];
  const spans = cleanlyUnflattened(flat, to);
  if (spans) return [{ variable: box.variable, offset: box.offset, spans, advances: box.advances }];
  let boxes: Box[] = [{ ...box, spans: [flat] }];
  for (let axis = to.length - 1; axis > 0; axis--) {
    boxes = boxes.flatMap((rest) => split(rest.spans[0], to[axis]).map((pair) => respanned(rest, 0, pair)));
  }
  return boxes;
}

/** The stride of a span's modes, if they cover a whole axis evenly. */
export function evenStride(modes: readonly Mode[], size: number): number | undefined {
  if (size === 1) return 0;
  return modes.length === 1 && modes[0].count === size ? modes[0].stride : undefined;
}

export function windowBoxes(
  box: Box,
  axis: number,
  { count, size, step, dilation }: { count: number; size: number; step: number; dilation: number },
): Box[] {
  const span = box.spans[axis];
  const extent = (size - 1) * dilation + 1;
  const result: Box[] = [];
  // Windows that lie wholly within an even span make one box, however they overlap.
  let [first, end] = [0, 0];
  if (span.modes.length === 1 && span.modes[0].step === 1) {
    const { stride } = span.modes[0];
    const lowest = Math.ceil(span.start / step);
    const beyond = Math.min(count, Math.floor((span.start + reach(span.modes) + 1 - extent) / step) + 1);
    if (lowest < beyond) {
      [first, end] = [lowest, beyond];
      const spans = [line(first, end - first, stride * step), line(0, size, stride * dilation)];
      result.push(respanned(box, axis, spans, span.offset + (first * step - span.start) * stride));
    }
  }
  const addRest = (begin: number, stop: number): void => {
    if (stop - begin <= size) {
      for (let w = begin; w < stop; w++) {
        for (const part of sliceSpan(span, w * step, w * step + extent, dilation)) {
          result.push(respanned(box, axis, [line(w, 1, 0), part]));
        }
      }
      return;
    }
    for (let k = 0; k < size; k++) {
      for (const part of sliceSpan(span, begin * step + k * dilation, (stop - 1) * step + k * dilation + 1, step)) {
        result.push(respanned(box, axis, [shifted(part, begin), line(k, 1, 0)]));
      }
    }
  };
  addRest(0, first);
  addRest(end, count);
  return result;
}

/** The zeros between the elements of an axis of `size` elements once it is dilated. */
export function gapBox(shape: readonly number[], axis: number, size: number, dilation: number): Box {
  const between = around({ count: dilation - 1, step: 1, stride: 0 }, []);
  const modes = around({ count: size - 1, step: dilation, stride: 0 }, between);
  return respanned(zeroBox(shape), axis, [{ start: 1, offset: 0, modes }]);
}
