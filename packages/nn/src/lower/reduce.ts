import { coalesced, type ReduceOp, reduceAxesCodeletFor, shareResult } from "@tileconv/codelets";
import { orderOf, type Part, shareWork, type Tensor, withoutRepeats } from "@tileconv/graph";
import { indices, product } from "@tileconv/target";
import type { NodeOf } from "../network/node.js";
import type { Emitter, PartVertex } from "./emitter.js";
import { rowMajor } from "./layout.js";

/** A reduction of `x` over the axes on which `to` has one element. */
interface Reduction {
  readonly name: string;
  readonly op: ReduceOp;
  readonly x: Tensor;
  readonly to: Tensor;
}

/** A tile hears from no more others than this in one step, since each takes exchange code. */
const MOST_SENDERS = 64;
/** A step of its own, with its barrier, costs about as much as this many terms on one tile. */
const TERMS_PER_STEP = 512;
/** Partial results are floats, so they are worth sending in place of the terms only if they are this many times fewer. */
const LEAST_SHRINKAGE = 4;
/** As a map of two operands has, so that both cut a tensor alike. */
const OPERATIONS_PER_TERM = 3;

/** Makes the vertices that reduce parts of `x`. */
function verticesOf({ graph, onChip }: Emitter, { op, x }: Reduction): (terms: Tensor, out: Tensor) => PartVertex {
  const params = { op, ...(onChip && { order: orderOf(x) }) };
  return (terms, out) => {
    const vertex = { params, fields: { in: terms, out } };
    return { ...vertex, codelet: reduceAxesCodeletFor(vertex, graph.target) };
  };
}

/** The terms of a part of the results. */
const termsOf = ({ x, to }: Reduction, { begin, end }: Part): Tensor =>
  x.crop(
    begin,
    end.map((at, axis) => (to.shape[axis] === 1 ? x.shape[axis] : at)),
  );

/** Tiles share the results; the terms of one result stay together. */
function addWhole(emitter: Emitter, reduction: Reduction): void {
  const [{ name, x, to }, vertexFor] = [reduction, verticesOf(emitter, reduction)];
  emitter.shared(`${name}/reduce`, to, x.elements, (part) => vertexFor(termsOf(reduction, part), part.out));
}

/** The reduction of `rows` partial results for each result, which are yet to be written. */
function ofPartials(emitter: Emitter, { name, op, to }: Reduction, rows: number): Reduction {
  const shape = [rows, ...to.shape];
  const partials = {
    name: `${name}/partials`,
    shape,
    order: rowMajor(shape.length),
    constant: to.isConstant,
    type: op === "max" || op === "min" ? to.type : "float",
  } as const;
  return { name, op: op === "sumOfSquares" ? "sum" : op, x: emitter.allocate(partials), to: to.unsqueeze(0) };
}

/** Reduces groups of the first axis, as many as each has rows, and returns what is left to do. */
function addGroups(emitter: Emitter, reduction: Reduction): Reduction {
  const [{ graph }, { name, x, to }, vertexFor] = [emitter, reduction, verticesOf(emitter, reduction)];
  const [rows] = x.shape;
  const groups = Math.round(Math.sqrt(rows));
  const rest = ofPartials(emitter, { ...reduction, to: to.reshape(to.shape.slice(1)) }, groups);
  const edge = (group: number): number => Math.round((group * rows) / groups);
  emitter.step(`${name}/reduce`, rest.x, (computeSet) => {
    for (const { begin, end, tile } of shareResult(graph, rest.x, x.elements / LEAST_SHRINKAGE)) {
      for (let group = begin[0]; group < end[0]; group++) {
        const terms = x.crop(begin.with(0, edge(group)), end.with(0, edge(group + 1)));
        const out = rest.x.crop(begin.with(0, group), end.with(0, group + 1));
        graph.addVertex(computeSet, { ...vertexFor(terms, out), tile });
      }
    }
  });
  return rest;
}

/** Reduces the first axis, in two steps if it is long. */
function addTree(emitter: Emitter, reduction: Reduction): void {
  addWhole(emitter, reduction.x.shape[0] > MOST_SENDERS ? addGroups(emitter, reduction) : reduction);
}

/** For each axis, where a map would cut it. Where its slabs are cut in different ways, that of the first stands for all. */
function gridOf({ graph }: Emitter, { shape, elements }: Tensor): number[][] {
  const work = { shape, order: rowMajor(shape.length), operations: OPERATIONS_PER_TERM * elements };
  const parts = shareWork(graph.target, work);
  return shape.map((size, axis) => [
    ...parts.filter(({ begin }) => begin.every((at, i) => i === axis || at === 0)).map(({ begin }) => begin[axis]),
    size,
  ]);
}

/** Each tile reduces its own cell of the grid, into the row of `into` that the cell's place along the reduced axes gives. */
function addCells(emitter: Emitter, reduction: Reduction, grid: readonly number[][], into: Tensor): void {
  const [{ name, to }, x] = [reduction, reduction.x.unsqueeze(0)];
  const vertexFor = verticesOf(emitter, { ...reduction, x });
  const isReduced = (axis: number): boolean => to.shape[axis] === 1;
  const cells = grid.reduce(
    (outer, edges, axis) =>
      outer.flatMap(({ begin, end, row }) =>
        indices(edges.length - 1).map((i) => ({
          begin: [...begin, edges[i]],
          end: [...end, edges[i + 1]],
          row: isReduced(axis) ? row * (edges.length - 1) + i : row,
        })),
      ),
    [{ begin: [] as number[], end: [] as number[], row: 0 }],
  );
  emitter.step(`${name}/reduce`, into, (computeSet) => {
    for (const [tile, { begin, end, row }] of cells.entries()) {
      const out = into.crop(
        [row, ...begin.map((at, axis) => (isReduced(axis) ? 0 : at))],
        [row + 1, ...end.map((at, axis) => (isReduced(axis) ? 1 : at))],
      );
      emitter.graph.setTileMapping(out, tile);
      emitter.graph.addVertex(computeSet, { ...vertexFor(x.crop([0, ...begin], [1, ...end]), out), tile });
    }
  });
}

/** On a chip the terms of a few results may lie on every tile. Each reduces its own, and a tree combines what they find. */
function addOnChip(emitter: Emitter, given: Reduction): void {
  const [x, repeated] = coalesced([given.x, given.to.expand(given.x.shape)]);
  const reduction = { ...given, x, to: withoutRepeats(repeated) };
  const [{ to }, grid] = [reduction, gridOf(emitter, x)];
  const axes = indices(x.rank).filter((axis) => to.shape[axis] === 1);
  const [terms, rows] = [x.elements / to.elements, product(axes.map((axis) => grid[axis].length - 1))];
  if (rows === 1) addCells(emitter, reduction, grid, to.unsqueeze(0));
  else if (x.elements <= TERMS_PER_STEP) addWhole(emitter, reduction);
  else if (axes.length === 1 && terms < LEAST_SHRINKAGE * rows) {
    const order = [...axes, ...indices(x.rank).filter((axis) => axis !== axes[0])];
    addTree(emitter, { ...given, x: x.transpose(order), to: to.transpose(order) });
  } else {
    const rest = ofPartials(emitter, reduction, rows);
    addCells(emitter, reduction, grid, rest.x);
    addTree(emitter, rest);
  }
}

/** Reduces strided `x` over the axes on which `to` has one element. */
export function addReduce(
  emitter: Emitter,
  { name, kind }: Pick<NodeOf<"reduce">, "name" | "kind">,
  x: Tensor,
  to: Tensor,
): void {
  const isSpread = emitter.onChip && x.elements > to.elements;
  (isSpread ? addOnChip : addWhole)(emitter, { name, op: kind, x, to });
}
