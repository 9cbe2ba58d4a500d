import { type Box, type ComputeSet, type FieldSpec, footprint, type Tensor } from "@tileconv/graph";
import { elementBytes, isFineGrained } from "@tileconv/target";
import type { ChipView } from "./chip-view.js";
import { type Access, Exchange } from "./exchange.js";
import { OnTileCopies, shiftOf, type Trip, type TripCost } from "./trip-cost.js";

/** How many elements of a box, in the view's order, follow each other in its variable. */
function runElems(box: Box): number {
  let run = 1;
  for (let axis = box.spans.length - 1; axis >= 0; axis--) {
    const { modes } = box.spans[axis];
    for (let i = modes.length - 1; i >= 0; i--) {
      if (modes[i].stride !== run) return run;
      run *= modes[i].count;
    }
  }
  return run;
}

function boxElems(box: Box): number {
  let elements = 1;
  for (const { modes } of box.spans) for (const { count } of modes) elements *= count;
  return elements;
}

interface Field {
  readonly tile: number;
  readonly tensor: Tensor;
  readonly spec: FieldSpec;
  /** One for each box; none for padding. */
  readonly accesses: readonly (Access | undefined)[];
}

/** Whether the codelet follows the field's own strides, so that a broadcast or a transposition needs no copy. */
function followsStrides({ spec }: Field): boolean {
  return spec.layout === "strided" || spec.layout === "any";
}

/** A vertex takes a list of rows for a field, so local data is used where it lies unless the rows themselves are broken. */
function isInPlace(field: Field): boolean {
  return field.tensor.boxes.every((box, i) => {
    const access = field.accesses[i];
    if (!access || access.localElements < access.elements) return false;
    return followsStrides(field) || (box.spans.at(-1)?.modes.at(-1)?.stride ?? 1) === 1;
  });
}

/** Charges the copies that fill, or empty, a field's buffer. Returns the buffer's bytes. */
function chargeBuffer(field: Field, copies: OnTileCopies): number {
  const { tile, tensor, spec } = field;
  const bytesEach = elementBytes(tensor.type);
  const ways = spec.access === "update" ? 2 : 1;
  let bytes = 0;
  for (const [i, box] of tensor.boxes.entries()) {
    const access = field.accesses[i];
    // A codelet that follows strides uses the tile's own part where it lies.
    const elements = access && followsStrides(field) ? access.elements - access.localElements : boxElems(box);
    bytes += elements * bytesEach;
    if (!access) copies.add(tile, elements * bytesEach);
    else if (!followsStrides(field)) {
      const run = runElems(box);
      // What the exchange does not put in place is copied: the tile's own part, repeats, and all of a fine-grained box.
      const packed = run < elements && isFineGrained(run * bytesEach);
      const placed = packed ? 0 : access.elements - access.localElements;
      copies.add(tile, ways * (elements - placed) * bytesEach, run * bytesEach);
    }
  }
  return bytes;
}

/** What it costs to bring a compute set's fields to their vertices, and to send the results to the tiles that hold them. */
export function fieldTraffic(view: ChipView, computeSet: ComputeSet, trip: Trip): TripCost {
  const [before, after] = [new Exchange(view, computeSet.name), new Exchange(view, computeSet.name)];
  const fields: Field[] = [];
  for (const vertex of computeSet.vertices) {
    const { tile } = vertex;
    for (const name in vertex.fields) {
      const [tensor, spec] = [vertex.fields[name], vertex.specs[name]];
      const accesses = tensor.boxes.map((box) => {
        if (!box.variable) return undefined;
        const [area, shift] = [footprint(box), shiftOf(box.advances, trip)];
        if (spec.access === "update") before.add(tile, box.variable, area, shift);
        return (spec.access === "read" ? before : after).add(tile, box.variable, area, shift);
      });
      fields.push({ tile, tensor, spec, accesses });
    }
  }
  const exchanges = [before.cost(), after.cost()];
  const copies = new OnTileCopies(view.chip);
  const bufferBytes = new Float64Array(view.chip.tiles);
  // Vertices of one tile that are given the same view share its buffer.
  const buffered = new Map<number, Set<Tensor>>();
  for (const field of fields) {
    const onTile = buffered.get(field.tile) ?? new Set();
    if (onTile.has(field.tensor) || isInPlace(field)) continue;
    buffered.set(field.tile, onTile.add(field.tensor));
    bufferBytes[field.tile] += chargeBuffer(field, copies);
  }
  return { copies, exchanges, bufferBytes };
}
