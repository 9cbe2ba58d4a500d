import { type Graph, NO_TILE, type Variable, type VariableMapping } from "@tileconv/graph";
import type { ChipTarget } from "@tileconv/target";
import { Tally } from "./tally.js";

/** How many of a variable's elements each of its tiles holds. */
export type Holdings = ReadonlyMap<number, number>;

/** A graph for a chip, with what the steps of a profile share. */
export class ChipView {
  readonly chip: ChipTarget;
  readonly #graph: Graph;
  readonly #holdings = new Map<Variable, Holdings>();
  readonly #tally: Tally;

  constructor(graph: Graph) {
    if (graph.target.kind !== "chip") {
      throw new TypeError(`cannot model the target "${graph.target.name}": name a chip such as ipu2, or time a run`);
    }
    this.chip = graph.target;
    this.#graph = graph;
    this.#tally = new Tally(this.chip.tiles);
  }

  mapping(variable: Variable): VariableMapping {
    return this.#graph.variableMapping(variable);
  }

  holdings(variable: Variable): Holdings {
    let holdings = this.#holdings.get(variable);
    if (!holdings) {
      const { bounds, tiles } = this.mapping(variable);
      const tally = this.#tally;
      for (let i = 0; i < tiles.length; i++) if (tiles[i] !== NO_TILE) tally.add(tiles[i], bounds[i + 1] - bounds[i]);
      holdings = new Map(tally.tiles.map((tile) => [tile, tally.amounts[tile]]));
      tally.clear();
      this.#holdings.set(variable, holdings);
    }
    return holdings;
  }
}

export function unmappedError(stepName: string, variable: Variable): Error {
  return new Error(
    `"${stepName}" uses elements of "${variable.name}" that are on no tile: map them with setTileMapping`,
  );
}
