import { activations } from "./activations.js";
import type { Operator } from "./call.js";
import { constants } from "./constants.js";
import { convolutions } from "./convolutions.js";
import { elementwise } from "./elementwise.js";
import { normalisations } from "./normalisations.js";
import { pools } from "./pools.js";
import { reductions } from "./reductions.js";
import { reshapings } from "./reshaping.js";
import { resizes } from "./resize.js";
import { slicings } from "./slicing.js";

export const OPSETS = { oldest: 6, newest: 28 } as const;

/** Every supported operator, under the headings that the docs use. */
export const OPERATOR_GROUPS: Record<string, Record<string, Operator>> = {
  "Convolutions and products": convolutions,
  Pools: pools,
  Normalisations: normalisations,
  Activations: activations,
  Elementwise: elementwise,
  Reductions: reductions,
  Rearranging: reshapings,
  "Cutting and joining": slicings,
  Resizing: resizes,
  "Folded at load": constants,
};

export function findOperator(op: string): Operator | undefined {
  return Object.values(OPERATOR_GROUPS).find((group) => Object.hasOwn(group, op))?.[op];
}
