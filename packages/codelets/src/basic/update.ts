import type { Codelet, ComputeSet, FieldSpec, Graph, Tensor } from "@tileconv/graph";
import { indices } from "@tileconv/target";
import { mapCost } from "../costs/map.js";
import { inTurn, partlyPublished } from "../costs/partly-published.js";
import { emitExpression } from "../expression/emit.js";
import type { Expression } from "../expression/expression.js";
import { roundTo } from "../rounding.js";
import { addElementwise } from "./elementwise.js";
import { walkVectors } from "./walk-vectors.js";

/**
 * `states[i] = expressions[i]`, in place and in turn, as an optimiser needs. The expressions' operands are the states,
 * those before `i` already new, then `change`, and then each element of `scalars`. All but the last have one axis.
 */
export interface UpdateArgs {
  readonly expressions: readonly Expression[];
  readonly states: readonly Tensor[];
  readonly change: Tensor;
  readonly scalars: Tensor;
}

type Params = Pick<UpdateArgs, "expressions">;

const streamsOf = ({ expressions }: Params): string[] => [...expressions.map((_, i) => `state${i}`), "change"];

const codelet: Codelet<Params> = {
  name: "update",
  fields: (params) =>
    Object.fromEntries(
      [...streamsOf(params), "scalars"].map((name): [string, FieldSpec] => [
        name,
        { access: name.startsWith("state") ? "update" : "read" },
      ]),
    ),
  kernel(k, { params, fields }) {
    const [streams, pointer] = [streamsOf(params), k.pointer("scalars")];
    const scalars = indices(fields.scalars.shape[0]).map((i) => k.broadcast(pointer, i));
    walkVectors(k, fields, streams, (at) => {
      const values = [...streams.map(at.load), ...scalars];
      for (const [i, expression] of params.expressions.entries()) {
        const { type, quarter } = fields[streams[i]];
        values[i] = roundTo(
          k,
          emitExpression(k, expression, (index) => values[index]),
          type,
          quarter,
        );
        at.store(streams[i], values[i]);
      }
    });
  },
};

const codeletFor = /* @__PURE__ */ partlyPublished(codelet, ({ params, fields }, chip) => {
  const scalars = indices(fields.scalars.shape[0]).map(() => ({ ...fields.scalars, shape: [1] }));
  const operands = [...streamsOf(params).map((name) => fields[name]), ...scalars];
  const orders = [0, ...operands].map(() => [0]);
  return inTurn(
    params.expressions.map((expression, i) =>
      mapCost(chip, { expression, fields: [operands[i], ...operands], orders }),
    ),
  );
});

/** Vertices that share their parameters are costed once for each shape. */
const paramsOf = /* @__PURE__ */ new WeakMap<Params["expressions"], Params>();

/** Adds an update, on the tiles of its first state. */
export function addUpdate(
  graph: Graph,
  computeSet: ComputeSet,
  { expressions, states, change, scalars }: UpdateArgs,
): void {
  const [params, tensors] = [paramsOf.get(expressions) ?? { expressions }, [...states, change]];
  paramsOf.set(expressions, params);
  const fields = Object.fromEntries(streamsOf(params).map((name, i) => [name, tensors[i]]));
  addElementwise(graph, computeSet, { codelet, codeletFor, params, fields, placedBy: "state0", shared: { scalars } });
}
