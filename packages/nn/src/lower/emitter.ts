import {
  constantExpression,
  type Expression,
  expressionCost,
  mapCodelet,
  poolCodelet,
  reduceAxesCodelet,
  resampleCodelet,
} from "@tileconv/codelets";
import { type ComputeSet, copy, execute, type Graph, type Program, sequence, type Tensor } from "@tileconv/graph";
import type { ElementType } from "@tileconv/target";
import type { NodeOf } from "../network/node.js";
import { elementCount, type Shape, showShape } from "../shape.js";
import {
  channelsLast,
  inOrder,
  isLargeTransposition,
  margins,
  type Order,
  orderOf,
  refined,
  withoutRepeats,
} from "./layout.js";
import { type Part, splitWork } from "./split.js";

/** Below this a constant on a chip is not spread further. */
const MIN_CONSTANT_ELEMS_PER_TILE = 32;

const HOST_MEMORY_ELEMS = 2 ** 30;

export const COPY: Expression = { op: "operand", index: 0 };

/** A variable to be made. */
export interface Allocation {
  readonly name: string;
  readonly shape: Shape;
  readonly order: Order;
  readonly constant: boolean;
  readonly type?: ElementType;
}

/**
 * Adds the vertices of the layers without weights to a graph. Each shares its result among the tiles, and on a chip
 * maps it there. Steps that write constants go to the graph's setup, and the rest to `steps`.
 */
export class Emitter {
  readonly steps: Program[] = [];
  /** On a chip, where the next constant starts, so that the small ones do not pile up on the first tiles. */
  #nextTile = 0;
  #grouping = false;

  constructor(
    readonly graph: Graph,
    readonly type: ElementType,
  ) {}

  get onChip(): boolean {
    return this.graph.target.kind === "chip";
  }

  #checkSize(name: string, shape: Shape): void {
    if (this.onChip || elementCount(shape) < HOST_MEMORY_ELEMS) return;
    throw new RangeError(
      `${name}: a tensor of shape ${showShape(shape)} does not fit the limit of 4 GiB, and the network cannot be run in bands`,
    );
  }

  allocate({ name, shape, order, constant, type = this.type }: Allocation): Tensor {
    this.#checkSize(name, shape);
    const lifetime = constant ? "constant" : "temporary";
    return inOrder(shape, order, (stored) => this.graph.addVariable({ name, shape: stored, type, lifetime }));
  }

  #allocateLike(name: string, { shape, isConstant, type: own }: Tensor, order: Order, type = own): Tensor {
    return this.allocate({ name, shape, order, constant: isConstant, type });
  }

  /** A row-major variable that is filled from outside: an input, or with `data` a constant. */
  given(name: string, shape: Shape, data?: Float32Array, type = this.type): Tensor {
    this.#checkSize(name, shape);
    const tensor = this.graph.addVariable({ name, shape, type, data, lifetime: data ? "constant" : "temporary" });
    if (!this.onChip || tensor.elements === 0) return tensor;
    const flat = tensor.flatten();
    const share = Math.max(MIN_CONSTANT_ELEMS_PER_TILE, 4 * Math.ceil(flat.elements / this.graph.tiles / 4));
    for (let begin = 0; begin < flat.elements; begin += share) {
      this.graph.setTileMapping(flat.slice(0, begin, Math.min(flat.elements, begin + share)), this.#nextTile);
      this.#nextTile = (this.#nextTile + 1) % this.graph.tiles;
    }
    return tensor;
  }

  add(program: Program, result: Tensor): void {
    if (result.isConstant && !this.#grouping) this.graph.addSetup(program);
    else this.steps.push(program);
  }

  /** Adds as one program all that `emit` adds, so that temporaries can pass between its steps even in setup. */
  together(result: Tensor, emit: () => void): void {
    if (!result.isConstant) {
      emit();
      return;
    }
    const first = this.steps.length;
    this.#grouping = true;
    emit();
    this.#grouping = false;
    this.graph.addSetup(sequence(this.steps.splice(first)));
  }

  /** One compute set, which writes `result`. */
  step(name: string, result: Tensor, addVertices: (computeSet: ComputeSet) => void): void {
    const computeSet = this.graph.addComputeSet(name);
    addVertices(computeSet);
    if (computeSet.vertices.length > 0) this.add(execute(computeSet), result);
  }

  #share(to: Tensor, work: number, addVertex: (part: Part, tile: number, out: Tensor) => void): void {
    const parts = splitWork(this.graph.target, { shape: to.shape, order: orderOf(to), work });
    for (const [tile, part] of parts.entries()) {
      const out = to.crop(part.begin, part.end);
      if (this.onChip) this.graph.setTileMapping(out, tile);
      addVertex(part, tile, out);
    }
  }

  /** `tensor` in a new variable. */
  relaid(name: string, tensor: Tensor, order: Order, type = tensor.type): Tensor {
    const to = this.#allocateLike(name, tensor, order, type);
    this.copy(name, tensor, to);
    return to;
  }

  /** `tensor` with one stride for each axis. Only the sums of a convolution on a chip come as several boxes. */
  strided(name: string, tensor: Tensor): Tensor {
    if (tensor.strided()) return tensor;
    if (tensor.boxes.length === 1) return this.relaid(name, tensor, orderOf(tensor));
    const to = this.#allocateLike(name, tensor, channelsLast(tensor.rank));
    if (this.onChip) this.#share(to, to.elements, () => {});
    this.add(copy({ from: tensor, to, name: `${name}/gather` }), to);
    return to;
  }

  /** Adds vertices for `to = expression(operands)`. The operands have its rank, and broadcast. */
  addMap(computeSet: ComputeSet, expression: Expression, operands: readonly Tensor[], to: Tensor): void {
    const attempt = (inputs: readonly Tensor[]) => refined([to, ...inputs.map((input) => input.expand(to.shape))]);
    const [fine, ...inputs] =
      attempt(operands) ?? (attempt(operands.map((x) => this.strided(computeSet.name, x))) as Tensor[]);
    const params = { expression, operands: inputs.length };
    const work = to.elements * (1 + inputs.length + expressionCost(expression) / 2);
    this.#share(fine, work, ({ begin, end }, tile, out) => {
      const fields = Object.fromEntries(inputs.map((input, i) => [`in${i}`, withoutRepeats(input.crop(begin, end))]));
      this.graph.addVertex(computeSet, { codelet: mapCodelet, tile, params, fields: { out, ...fields } });
    });
  }

  addCopy(computeSet: ComputeSet, from: Tensor, to: Tensor): void {
    this.addMap(computeSet, COPY, [from], to);
  }

  copy(name: string, from: Tensor, to: Tensor): void {
    // The engine's own copy turns a large tensor in tiles that suit the caches.
    if (!this.onChip && isLargeTransposition(from, to)) this.add(copy({ from, to, name: `${name}/copy` }), to);
    else this.step(`${name}/copy`, to, (computeSet) => this.addCopy(computeSet, from, to));
  }

  /** Fills what lies around the interior of `outer`. On the host each thread does what touches its own rows. */
  addMargins(computeSet: ComputeSet, outer: Tensor, inside: { lower: Shape; shape: Shape }, value: number): void {
    const expression = constantExpression(value);
    const { lower, shape } = inside;
    if (this.onChip) {
      for (const { begin, end } of margins(outer, lower, shape))
        this.addMap(computeSet, expression, [], outer.crop(begin, end));
      return;
    }
    const parts = splitWork(this.graph.target, { shape, order: orderOf(outer), work: 4 * elementCount(shape) });
    for (const [tile, part] of parts.entries()) {
      const from = part.begin.map((at, axis) => (at === 0 ? 0 : lower[axis] + at));
      const to = part.end.map((at, axis) => (at === shape[axis] ? outer.shape[axis] : lower[axis] + at));
      const own = outer.crop(from, to);
      const ownLower = part.begin.map((at, axis) => (at === 0 ? lower[axis] : 0));
      for (const { begin, end } of margins(
        own,
        ownLower,
        part.end.map((at, axis) => at - part.begin[axis]),
      )) {
        const fields = { out: own.crop(begin, end) };
        this.graph.addVertex(computeSet, { codelet: mapCodelet, tile, params: { expression, operands: 0 }, fields });
      }
    }
  }

  pool({ name, kind, axes }: NodeOf<"pool">, x: Tensor, to: Tensor): void {
    const work = to.elements * (1 + elementCount(axes.map(({ taps }) => taps)));
    this.step(`${name}/pool`, to, (computeSet) =>
      this.#share(to, work, ({ begin, end }, tile, out) => {
        const firstTap = (i: number, output: number) => axes[i].start + output * axes[i].stride;
        const within = (i: number, position: number) => Math.min(Math.max(position, 0), x.shape[i] - 1);
        const from = axes.map((_, i) => within(i, firstTap(i, begin[i])));
        const until = axes.map(
          ({ taps, dilation }, i) => within(i, firstTap(i, end[i] - 1) + (taps - 1) * dilation) + 1,
        );
        const params = { kind, axes: axes.map((axis, i) => ({ ...axis, start: firstTap(i, begin[i]) - from[i] })) };
        this.graph.addVertex(computeSet, {
          codelet: poolCodelet,
          tile,
          params,
          fields: { in: x.crop(from, until), out },
        });
      }),
    );
  }

  reduce({ name, kind, axes }: NodeOf<"reduce">, x: Tensor, to: Tensor): void {
    this.step(`${name}/reduce`, to, (computeSet) =>
      this.#share(to, x.elements, ({ begin, end }, tile, out) => {
        const terms = x.crop(
          begin,
          end.map((at, axis) => (axes.includes(axis) ? x.shape[axis] : at)),
        );
        this.graph.addVertex(computeSet, {
          codelet: reduceAxesCodelet,
          tile,
          params: { op: kind },
          fields: { in: terms, out },
        });
      }),
    );
  }

  resample({ name, axis, table }: NodeOf<"resample">, x: Tensor, to: Tensor): void {
    const { taps } = table;
    const weights = table.weights && this.given(`${name}/weights`, [to.shape[axis], taps], table.weights, "float");
    this.step(`${name}/resample`, to, (computeSet) =>
      this.#share(to, to.elements * (1 + taps), ({ begin, end }, tile, out) => {
        const indices = table.indices.subarray(begin[axis] * taps, end[axis] * taps);
        const [lowest, highest] = [indices.reduce((a, b) => Math.min(a, b)), indices.reduce((a, b) => Math.max(a, b))];
        this.graph.addVertex(computeSet, {
          codelet: resampleCodelet,
          tile,
          params: { axis, taps, indices: Array.from(indices, (index) => index - lowest) },
          fields: {
            in: x.crop(begin.with(axis, lowest), end.with(axis, highest + 1)),
            weights: weights?.slice(0, begin[axis], end[axis]),
            out,
          },
        });
      }),
    );
  }
}
