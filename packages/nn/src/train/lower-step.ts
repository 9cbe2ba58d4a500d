import { addUpdate } from "@tileconv/codelets";
import type { Steps } from "@tileconv/engine";
import {
  channelsLast,
  execute,
  type Order,
  orderOf,
  type Program,
  sequence,
  type Tensor,
  type Variable,
} from "@tileconv/graph";
import { elementBytes, indices, product, sumOf, type VariableType } from "@tileconv/target";
import type { Emitter } from "../lower/emitter.js";
import { inOrder, probe, rowMajor, sameView, weightOrder } from "../lower/layout.js";
import { type Lowered, lower, type Ports } from "../lower/lower.js";
import type { Definition, Node } from "../network/node.js";
import { reorderingsOf } from "../passes/reorderings.js";
import { Uses } from "../passes/rewrite.js";
import type { Settings } from "../settings.js";
import { port } from "./forward.js";
import { accumulation, statisticRule, type UpdateRule } from "./optimisers.js";
import { isKept, UPDATE } from "./phases.js";
import type { Learned, TrainingStep } from "./step.js";
import { addStreamedUpdate } from "./streamed-update.js";
import { addWatch } from "./watch.js";

/** How the changes of a step are gathered and applied. */
export interface Updating {
  readonly rule: UpdateRule;
  readonly microBatches: number;
  readonly statisticsRate: number;
  /** Only for running: each gradient is checked for NaN and infinities. */
  readonly watches?: boolean;
  /** Only for costing: the optimiser's state is on the chip just for its own update. */
  readonly streamsState?: boolean;
  /** Only for costing: the other micro-batches whose activations wait on the chip. */
  readonly waiting?: number;
}

/** What a variable that outlasts a step holds. */
export type Holding = "weights" | "gradients" | "optimiserState" | "activations";

/** `program` is `gradients` and then `update`. */
export interface LoweredStep extends Lowered {
  readonly gradients: Program;
  readonly update: Program;
  /** By the names of variables. */
  readonly holdings: ReadonlyMap<string, Holding>;
}

/** The inputs that a run gives besides the batch. */
export const GOES_ON = /* @__PURE__ */ port("seed", "goes on");
export const SCALARS = /* @__PURE__ */ port("seed", "scalars");

/** A parameter's variables, each of one axis, and how they are seen in its shape. */
interface Stored extends Learned {
  readonly weights: Tensor;
  readonly sum?: Tensor;
  /** Where a batch's change is written. It is `sum` if nothing is added to it. */
  readonly fresh?: Tensor;
  readonly states: readonly Tensor[];
  view(flat: Tensor): Tensor;
}

/** The order in which a convolution's weights are quickest to use, seen through the views between it and `gradient`. */
function orderFor(gradient: Node | undefined, rank: number, onChip: boolean): Order {
  const { source, views } = gradient ? reorderingsOf(gradient) : { views: [] };
  if (source?.op !== "conv" || source.kind !== "weightGradient") return rowMajor(rank);
  const own = probe(source.shape, (onChip ? channelsLast : weightOrder)(source.shape.length));
  const seen = views.reduce(
    (x, view) => (view.op === "reshape" ? x.reshape(view.shape) : x.transpose(view.order)),
    own,
  );
  return seen.strided() ? orderOf(seen) : rowMajor(rank);
}

/** Gives a step's parameters variables that last, and gathers their changes as they are computed. */
class State implements Ports {
  readonly inputs = new Map<Node, Tensor>();
  readonly outputs = new Map<Node, Tensor>();
  readonly holdings = new Map<string, Holding>();
  /** What the backward pass reads of the forward one. */
  readonly kept = new Set<Variable>();
  readonly #stored: Stored[];
  readonly #changed = new Map<Node, Stored[]>();
  readonly #uses: Uses;
  readonly #goesOn: Tensor;

  constructor(
    definition: Definition,
    readonly emitter: Emitter,
    learned: readonly Learned[],
    private readonly updating: Updating,
  ) {
    this.#uses = Uses.of(definition);
    this.#goesOn = this.#scalars(GOES_ON, 1);
    this.#stored = learned.map((one) => {
      const [input, change] = [
        definition.inputs.get(port("parameter", one.name)),
        one.change && definition.outputs.get(port(one.change, one.name)),
      ];
      const stored = this.#store(one, orderFor(change, one.shape.length, emitter.onChip));
      if (input) this.inputs.set(input, stored.view(stored.weights));
      if (change) this.#changed.set(change, [...(this.#changed.get(change) ?? []), stored]);
      if (change && stored.fresh) this.outputs.set(change, stored.view(stored.fresh));
      return stored;
    });
  }

  get #stateType(): VariableType {
    return this.updating.rule.needsFloats ? "float" : this.emitter.type;
  }

  #scalars(name: string, count: number): Tensor {
    const tensor = this.emitter.graph.addVariable({
      name: `${UPDATE}/scalars`,
      shape: [count],
      lifetime: "persistent",
      tile: 0,
    });
    this.emitter.graph.addInput(name, tensor);
    return tensor;
  }

  #store(learned: Learned, order: Order): Stored {
    const [{ name, shape, change }, { graph, onChip }] = [learned, this.emitter];
    const { rule, microBatches, streamsState } = this.updating;
    const type = change === "statistic" ? "float" : this.emitter.type;
    const add = (role: string, holding: Holding, own: VariableType, lasts = true): Tensor => {
      this.holdings.set(`${name} (${role})`, holding);
      return graph.addVariable({
        name: `${name} (${role})`,
        shape: [product(shape)],
        type: own,
        lifetime: lasts ? "persistent" : "temporary",
      });
    };
    const weights = add("weights", "weights", type);
    const sum = change && add("gradient", "gradients", type);
    // On a chip a result is mapped to the tiles that compute it, and the sum must stay with the weights.
    const fresh = sum && (onChip || microBatches > 1) ? add("new gradient", "gradients", type, false) : sum;
    const states = indices(change === "gradient" && !streamsState ? rule.expressions.length - 1 : 0).map(() =>
      add("optimiser state", "optimiserState", this.#stateType),
    );
    if (onChip) this.emitter.spread([weights, ...states, ...(sum && fresh ? [sum, fresh] : [])]);
    const view = (flat: Tensor): Tensor => inOrder(shape, order, (stored) => flat.reshape(stored));
    graph.addInput(port("parameter", name), view(weights));
    graph.addOutput(port("parameter", name), view(weights));
    if (sum) graph.addOutput(port("gradient", name), view(sum));
    return { ...learned, weights, sum, fresh, states, view };
  }

  lowered(node: Node, value: Tensor): void {
    const { emitter } = this;
    for (const { variable } of isKept(node, this.#uses) ? value.boxes : [])
      if (variable?.lifetime === "temporary") this.kept.add(variable);
    for (const { name, sum, fresh, view } of this.#changed.get(node) ?? []) {
      if (!sum || !fresh) continue;
      if (!sameView(value, view(fresh))) emitter.copy(node.name, value, view(fresh));
      if (fresh !== sum) this.#accumulate(node.name, fresh, sum);
      if (this.updating.watches && sum.elements > 0) addWatch(emitter, node.name, name, sum);
    }
  }

  #accumulate(name: string, fresh: Tensor, sum: Tensor): void {
    const { emitter } = this;
    const expressions = this.updating.microBatches > 1 ? accumulation() : [{ op: "operand", index: 1 } as const];
    const args = { expressions, states: [sum], change: fresh, scalars: this.#goesOn };
    emitter.outlined(name, "accumulate", [fresh, this.#goesOn, sum], () =>
      emitter.step(`${name}/accumulate`, sum, (computeSet) => addUpdate(emitter.graph, computeSet, args)),
    );
  }

  update(): Program {
    const [{ graph }, { rule, microBatches, statisticsRate, streamsState }] = [this.emitter, this.updating];
    const scalars = this.#scalars(SCALARS, rule.scalars(0, 1).length);
    const apply = graph.addComputeSet(`${UPDATE}/apply`);
    const steps: Program[] = [execute(apply)];
    const ofStatistics = statisticRule(statisticsRate, microBatches);
    for (const { name, change, weights, sum, states } of this.#stored) {
      if (!sum) continue;
      const expressions = change === "gradient" ? rule.expressions : ofStatistics;
      const args = { expressions, change: sum, scalars };
      if (streamsState && expressions.length > 1) {
        const stateName = `${name} (optimiser state)`;
        this.holdings.set(stateName, "optimiserState");
        steps.push(...addStreamedUpdate(graph, { ...args, weights, stateName, stateType: this.#stateType }));
      } else addUpdate(graph, apply, { ...args, states: [...states, weights] });
    }
    return sequence(steps);
  }

  /** Room for what other micro-batches keep. */
  waitingRoom(): Variable[] {
    const [{ graph }, name] = [this.emitter, "(activations of other micro-batches)"];
    for (const variable of this.kept) this.holdings.set(variable.name, "activations");
    const bytes =
      (this.updating.waiting ?? 0) * sumOf([...this.kept], ({ elements, type }) => elements * elementBytes(type));
    if (bytes === 0) return [];
    const room = graph.addVariable({ name, shape: [bytes], type: "uint8", lifetime: "persistent" });
    graph.mapLinearly(room);
    this.holdings.set(name, "activations");
    return [room.boxes[0].variable as Variable];
  }
}

/** Builds the graph of a step whose definition is optimised. */
export function* lowerStep(
  { definition, learned }: TrainingStep,
  updating: Updating,
  settings: Settings,
): Steps<LoweredStep> {
  let made: State | undefined;
  const lowered = yield* lower(definition, settings, (scheduled, emitter) => {
    made = new State(scheduled, emitter, learned, updating);
    return made;
  });
  const state = made as State;
  const [gradients, update, resident] = [lowered.program, state.update(), state.waitingRoom()];
  return { ...lowered, program: sequence([gradients, update]), gradients, update, resident, holdings: state.holdings };
}
