import { addFill, addUpdate, type UpdateArgs } from "@tileconv/codelets";
import { execute, type Graph, type Program, type Tensor } from "@tileconv/graph";
import { indices, type VariableType } from "@tileconv/target";
import { UPDATE } from "./phases.js";

/** The state of no more of a tile's weights than this is on the chip at once. */
const PIECE_ELEMS = 2048;

/** An update of one parameter, whose optimiser's state is kept off the chip. */
export interface StreamedUpdate extends Omit<UpdateArgs, "states"> {
  /** For the variables that hold the state. */
  readonly stateName: string;
  readonly stateType: VariableType;
  /** Of one axis, and spread evenly. */
  readonly weights: Tensor;
}

/** Only for costing: a fill stands for the loading of each piece of the state, and every tile has a part in each piece. */
export function addStreamedUpdate(graph: Graph, { stateName, stateType, weights, ...args }: StreamedUpdate): Program[] {
  const regions = graph.getTileMapping(weights);
  const share = Math.max(0, ...regions.map(({ begin, end }) => end - begin));
  return indices(Math.ceil(share / PIECE_ELEMS)).flatMap((piece) => {
    const [load, update] = ["load state", "apply"].map((stage) => graph.addComputeSet(`${UPDATE}/${stage}`));
    let elements = 0;
    const cuts = regions.flatMap(({ begin, end, tile }) => {
      const [from, at] = [begin + piece * PIECE_ELEMS, elements];
      const count = Math.min(PIECE_ELEMS, end - from);
      elements += Math.max(0, count);
      return count > 0 ? [{ tile, from, at, count }] : [];
    });
    const stored = { name: stateName, shape: [elements], type: stateType };
    const states = args.expressions.slice(1).map(() => graph.addVariable(stored));
    for (const { tile, at, count } of cuts)
      for (const state of states) graph.setTileMapping(state.slice(0, at, at + count), tile);
    for (const { from, at, count } of share > PIECE_ELEMS ? cuts : [{ from: 0, at: 0, count: elements }]) {
      const own = states.map((state) => state.slice(0, at, at + count));
      const [ownWeights, change] = [weights, args.change].map((all) => all.slice(0, from, from + count));
      addUpdate(graph, update, { ...args, states: [...own, ownWeights], change });
    }
    for (const to of states) addFill(graph, load, { to });
    return [execute(load), execute(update)];
  });
}
