import type { Codelet } from "@tileconv/graph";
import type { ChipTarget } from "@tileconv/target";
import type { ConvVertex } from "./blocks.js";

/** Remembers a result for as long as the parameters that it came from live. */
function perShape<Params extends object, Result>(compute: (vertex: ConvVertex<Params>) => Result) {
  const known = new WeakMap<Params, Map<string, Result>>();
  return (vertex: ConvVertex<Params>): Result => {
    const { input, weights, partials } = vertex.fields;
    const key = `${input.type} ${input.shape} ${weights.type} ${weights.shape} ${partials.type} ${partials.shape}`;
    const results = known.get(vertex.params) ?? new Map<string, Result>();
    known.set(vertex.params, results);
    if (!results.has(key)) results.set(key, compute(vertex));
    return results.get(key) as Result;
  };
}

/**
 * A convolution codelet with a published cost. A chip's tiles share a few sets of worklists, so each set is checked
 * and costed once for each shape of fields.
 */
export function convCodelet<Params extends object>(
  codelet: Required<Omit<Codelet<Params>, "costSource">>,
): Codelet<Params> {
  const check = perShape(codelet.check);
  const costs = new WeakMap<ChipTarget, (vertex: ConvVertex<Params>) => number>();
  return {
    ...codelet,
    check: (vertex) => (typeof vertex.params === "object" && vertex.params ? check(vertex) : "it needs params"),
    cycles(vertex, chip) {
      const cost = costs.get(chip) ?? perShape((each: ConvVertex<Params>) => codelet.cycles(each, chip));
      costs.set(chip, cost);
      return cost(vertex);
    },
    costSource: "published",
  };
}
