import type { Tensor } from "@tileconv/graph";
import type { Emitter } from "../lower/emitter.js";
import { addReduce } from "../lower/reduce.js";
import { port } from "./forward.js";

/** The output whose elements are all finite if the parameter's gradient is. */
export const watchPort = (name: string): string => port("watch", name);

/** On the host, so that threads can share a large gradient. */
const PIECE_ELEMS = 16_384;

/** Adds up the pieces of a flat tensor in float. One NaN or infinity then shows in a few numbers. */
export function addWatch(emitter: Emitter, layerName: string, parameterName: string, flat: Tensor): void {
  const [{ graph, onChip }, { elements }] = [emitter, flat];
  const length = onChip ? Math.ceil(elements / graph.tiles) : Math.min(PIECE_ELEMS, elements);
  const [whole, pieces] = [Math.floor(elements / length), Math.ceil(elements / length)];
  const name = `${layerName}/watch`;
  const sums = graph.addVariable({ name, shape: [pieces, 1], type: "float", lifetime: "persistent" });
  const node = { name, kind: "sum" } as const;
  addReduce(emitter, node, flat.slice(0, 0, whole * length).reshape([whole, length]), sums.slice(0, 0, whole));
  if (pieces > whole)
    addReduce(emitter, node, flat.slice(0, whole * length, elements).unsqueeze(0), sums.slice(0, whole, pieces));
  graph.addOutput(watchPort(parameterName), sums);
}
