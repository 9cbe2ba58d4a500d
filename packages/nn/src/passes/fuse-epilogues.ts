import { expressionCost, substituteOperands } from "@tileconv/codelets";
import type { Layer } from "../network/layer.js";
import type { Definition, Node, NodeOf } from "../network/node.js";
import { broadcast, reshape, transpose } from "../network/views.js";
import { inverseOrder, sameShape } from "../shape.js";
import { rewrite, Uses } from "./rewrite.js";

// A convolution's store repeats its epilogue for every sum that it holds, among pointers of its own.
const MAX_EPILOGUE_COST = 100;
const MAX_EPILOGUE_OPERANDS = 5;

type Reordering = NodeOf<"reshape" | "transpose">;

/** The convolution whose sums reach `node` through reshapes and transposes alone, and are needed nowhere else. */
function sourceOf(node: Node, uses: Uses): { conv: NodeOf<"conv">; views: Reordering[] } | undefined {
  const views: Reordering[] = [];
  for (let at = node; uses.soleConsumer(at); at = at.inputs[0]) {
    if (at.op === "conv") return { conv: at, views };
    if (at.op !== "reshape" && at.op !== "transpose") return undefined;
    views.push(at);
  }
  return undefined;
}

function redo(layer: Layer, x: Node, view: Reordering): Node {
  return view.op === "reshape" ? reshape(layer, x, view.shape) : transpose(layer, x, view.order);
}

function undo(layer: Layer, x: Node, view: Reordering): Node {
  const whole = broadcast(layer, x, view.shape);
  return view.op === "reshape"
    ? reshape(layer, whole, view.inputs[0].shape)
    : transpose(layer, whole, inverseOrder(view.order));
}

/** Moves an elementwise node into the store of the last convolution that feeds it, ahead of any views between them. */
export function fuseEpilogues(definition: Definition): Definition {
  const uses = new Uses(definition);
  const position = new Map(definition.nodes.map((node, index) => [node, index]));
  return rewrite(definition, (node, rewriting) => {
    if (node.op !== "map" || node.inputs.length - 1 > MAX_EPILOGUE_OPERANDS) return undefined;
    const [sums] = node.inputs
      .filter(
        (input) =>
          sameShape(input.shape, node.shape) &&
          uses.isConstant(input) === uses.isConstant(node) &&
          sourceOf(input, uses),
      )
      .sort((a, b) => (position.get(b) as number) - (position.get(a) as number));
    const source = sums && sourceOf(sums, uses);
    if (!source || expressionCost(node.expression) > MAX_EPILOGUE_COST) return undefined;
    const { conv, views } = source;
    const layer = rewriting.layer(conv.name);
    const others = node.inputs.filter((input) => input !== sums);
    const epilogue = substituteOperands(node.expression, (index) => ({
      op: "operand",
      index: others.indexOf(node.inputs[index]) + 1,
    }));
    const operands = others.map((other) => views.reduce((x, view) => undo(layer, x, view), rewriting.renewed(other)));
    const result = layer.add({ ...conv, epilogue }, [...conv.inputs.map(rewriting.renewed), ...operands], conv.shape);
    return views.reduceRight((x, view) => redo(layer, x, view), result);
  });
}
