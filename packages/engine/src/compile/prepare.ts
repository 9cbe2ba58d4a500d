import type { Graph, Program, Tensor, Variable } from "@tileconv/graph";
import { layOutByLiveness, layOutInOrder, type ScratchLayout, withScratchAreas } from "./layout.js";
import { type Borrowed, findBorrowed, variablesOf } from "./lendable.js";
import { findLives, type Life, SHARED } from "./liveness.js";
import type { Lowering } from "./lower.js";
import { findOffers, type Offer } from "./offers.js";
import { type Step, taskSteps } from "./task.js";

/** A program as steps of tasks, with its temporaries laid out. Nothing has an address yet. */
export interface Prepared {
  readonly steps: readonly Step[];
  /** One more than the last lane that has a task. */
  readonly lanes: number;
  readonly lives: ReadonlyMap<Variable, Life>;
  readonly borrowed: Borrowed;
  readonly offers: ReadonlyMap<Step, Offer>;
  readonly temporaries: ScratchLayout;
  /** The constants and persistent variables that it uses. */
  readonly lasting: readonly Variable[];
  readonly inputs: ReadonlyMap<string, Tensor>;
  readonly outputs: ReadonlyMap<string, Tensor>;
}

/**
 * A graph's only program has all of its inputs and outputs. One of several has those that outlast a run, and the
 * temporary ones that it uses.
 */
export function prepare(
  program: Program,
  options: {
    lowering: Lowering;
    guardWords: number;
    ports?: Pick<Graph, "inputs" | "outputs">;
    only?: boolean;
    lendable?: Iterable<Variable>;
  },
): Prepared {
  const { lowering, guardWords, ports, only, lendable = [] } = options;
  const steps = lowering.lower(program);
  const lives = findLives(steps, variablesOf(ports?.inputs.values() ?? []));
  const own = (named: ReadonlyMap<string, Tensor> = new Map()): Map<string, Tensor> => {
    const available = (variable: Variable): boolean => variable.lifetime !== "temporary" || lives.has(variable);
    return new Map([...named].filter(([, tensor]) => only || [...variablesOf([tensor])].every(available)));
  };
  const [inputs, outputs] = [own(ports?.inputs), own(ports?.outputs)];
  for (const variable of variablesOf(inputs.values())) {
    if (!lives.has(variable)) lives.set(variable, { first: 0, last: 0, lane: SHARED });
  }
  const last = taskSteps(steps).length;
  for (const [name, tensor] of outputs) {
    for (const variable of variablesOf([tensor])) {
      if (variable.lifetime === "temporary" && !lives.has(variable)) {
        throw new Error(`output "${name}" includes "${variable.name}", which the program never writes`);
      }
      lives.set(variable, { first: lives.get(variable)?.first ?? 0, last, lane: SHARED });
    }
  }
  const lanes = taskSteps(steps).reduce(
    (most, { tasks }) => tasks.reduce((n, task) => Math.max(n, task.lane + 1), most),
    1,
  );
  const offers = lanes > 1 && guardWords === 0 ? findOffers(steps, lives) : new Map<Step, Offer>();
  const temporary = new Map([...lives].filter(([variable]) => variable.lifetime === "temporary"));
  const lasting = [...lives.keys()].filter((variable) => !temporary.has(variable));
  for (const { scratch } of offers.values()) for (const variable of scratch) temporary.delete(variable);
  const rest = guardWords > 0 ? layOutInOrder(temporary.keys(), guardWords) : layOutByLiveness(temporary, lanes > 1);
  const temporaries = withScratchAreas(rest, lanes, [...offers.values()]);
  const given = variablesOf(inputs.values());
  const borrowed = findBorrowed(
    steps,
    lanes,
    [...lendable].filter((variable) => given.has(variable)),
  );
  return { steps, lanes, lives, borrowed, offers, temporaries, lasting, inputs, outputs };
}
