import type { Loop, Variable } from "@tileconv/graph";
import type { Life } from "./liveness.js";
import { type Step, taskSteps } from "./task.js";

/** A lane's loop whose trips other lanes may take over while they wait for it. */
export interface Offer {
  readonly lane: number;
  /** Loops nested with nothing between them, outermost first. Their trips count as one list. */
  readonly loops: readonly Loop[];
  readonly body: readonly Step[];
  /** The temporaries that only the body uses. Whoever takes a trip has them in an area of its own. */
  readonly scratch: ReadonlySet<Variable>;
}

/** The trips of an offer are counted in 32-bit words, with room to spare. */
const MAX_TRIPS = 2 ** 24;

function nestOf(body: readonly Step[], loops: readonly Loop[] = [], trips = 1): Pick<Offer, "loops" | "body"> {
  const [only] = body;
  if (body.length > 1 || only.kind !== "loop" || !only.loop.independent || trips * only.loop.count > MAX_TRIPS)
    return { loops, body };
  return nestOf(only.body, [...loops, only.loop], trips * only.loop.count);
}

/** The steps of the outermost sequence that are independent loops on one lane. */
export function findOffers(steps: readonly Step[], lives: ReadonlyMap<Variable, Life>): Map<Step, Offer> {
  const offers = new Map<Step, Offer>();
  for (const step of steps) {
    const { loops, body } = nestOf([step]);
    if (loops.length === 0) continue;
    const tasks = taskSteps(body).flatMap(({ tasks }) => tasks);
    if (tasks.some(({ lane }) => lane !== tasks[0].lane)) continue;
    const variables = tasks.flatMap(({ operands }) => operands.map(({ variable }) => variable));
    offers.set(step, {
      lane: tasks[0].lane,
      loops,
      body,
      scratch: new Set(variables.filter((variable) => lives.get(variable)?.onlyIn === step)),
    });
  }
  return offers;
}
