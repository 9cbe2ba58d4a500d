import { Tensor } from "@tileconv/graph";
import type { Interval } from "./split-regions.js";

/** A slice looks at every box, so views with more boxes than this for each row are first cut in halves. */
const FEW_BOXES = 4;

/** Takes stretches of the last axis of a tensor, at a cost that follows the result and not the whole. */
export class Columns {
  readonly #tensor: Tensor;
  #halves?: [Columns, Columns];

  constructor(tensor: Tensor) {
    this.#tensor = tensor;
  }

  /** The regions, end to end. */
  take(regions: readonly Interval[]): Tensor {
    const slices = regions.map(([begin, end]) => this.#slice(begin, end));
    return slices.length === 1 ? slices[0] : Tensor.concat(slices, this.#tensor.rank - 1);
  }

  #slice(begin: number, end: number): Tensor {
    const tensor = this.#tensor;
    const axis = tensor.rank - 1;
    const size = tensor.shape[axis];
    const middle = Math.ceil(size / 2);
    const few = tensor.boxes.length <= (FEW_BOXES * tensor.elements) / size;
    if (few || (begin < middle && end > middle)) return tensor.slice(axis, begin, end);
    this.#halves ??= [new Columns(tensor.slice(axis, 0, middle)), new Columns(tensor.slice(axis, middle, size))];
    const [low, high] = this.#halves;
    return end <= middle ? low.#slice(begin, end) : high.#slice(begin - middle, end - middle);
  }
}
