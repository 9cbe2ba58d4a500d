import { Layer } from "../network/layer.js";
import type { Definition, Node } from "../network/node.js";

/** Drops the nodes that no output depends on. Inputs stay. */
export function prune(definition: Definition): Definition {
  const needed = new Set([...definition.inputs.values(), ...definition.outputs.values()]);
  for (const node of definition.nodes.toReversed())
    if (needed.has(node)) for (const input of node.inputs) needed.add(input);
  return { ...definition, nodes: definition.nodes.filter((node) => needed.has(node)) };
}

/** What a pass has at hand while it replaces one node. */
export interface Rewriting {
  /** Makes nodes under a layer's name. */
  layer(name: string): Layer;
  /** What an earlier node has become. */
  renewed(node: Node): Node;
}

/** Rebuilds a network in order. A node for which `replace` returns nothing is kept, on its renewed inputs. */
export function rewrite(
  definition: Definition,
  replace: (node: Node, rewriting: Rewriting) => Node | undefined,
): Definition {
  const nodes = new Set<Node>();
  const replacements = new Map<Node, Node>();
  const renewed = (node: Node) => replacements.get(node) as Node;
  const rewriting = { renewed, layer: (name: string) => new Layer(name, nodes) };
  for (const node of definition.nodes) {
    const replacement = replace(node, rewriting) ?? { ...node, inputs: node.inputs.map(renewed) };
    nodes.add(replacement);
    replacements.set(node, replacement);
  }
  const ports = (named: Definition["inputs"]) => new Map([...named].map(([name, node]) => [name, renewed(node)]));
  return prune({ nodes: [...nodes], inputs: ports(definition.inputs), outputs: ports(definition.outputs) });
}

/** Who reads each node, and which nodes are known before any run. */
export class Uses {
  readonly #consumers = new Map<Node, Node[]>();
  readonly #constants = new Set<Node>();
  readonly #outputs: ReadonlySet<Node>;

  constructor({ nodes, outputs }: Definition) {
    this.#outputs = new Set(outputs.values());
    for (const node of nodes) {
      this.#consumers.set(node, []);
      for (const input of new Set(node.inputs)) this.#consumers.get(input)?.push(node);
      if (node.op !== "input" && node.inputs.every((input) => this.#constants.has(input))) this.#constants.add(node);
    }
  }

  consumers(node: Node): readonly Node[] {
    return this.#consumers.get(node) ?? [];
  }

  isOutput(node: Node): boolean {
    return this.#outputs.has(node);
  }

  isConstant(node: Node): boolean {
    return this.#constants.has(node);
  }

  /** The one node that reads `node`, if nothing else needs its value. */
  soleConsumer(node: Node): Node | undefined {
    const consumers = this.consumers(node);
    return consumers.length === 1 && !this.isOutput(node) ? consumers[0] : undefined;
  }
}
