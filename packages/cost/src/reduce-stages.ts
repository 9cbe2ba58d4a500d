import { flag, positive } from "./domain.js";

/** From these depths on, a tile saves more by receiving fewer messages than another stage costs. */
const TWO_STAGES_FROM = 16;
const THREE_STAGES_FROM = 125;

/** A way to reduce, and its messages as an exact fraction. */
interface Staging {
  readonly rowsLeft: number[];
  readonly numerator: bigint;
  readonly denominator: bigint;
}

/** ⌊depth^((stages − 1) / stages)⌋. The floating-point root is only a first guess. */
function balancedRows(depth: number, stages: number): number {
  const power = BigInt(depth) ** BigInt(stages - 1);
  const fits = (rows: number) => BigInt(rows) ** BigInt(stages) <= power;
  let rows = Math.floor(depth ** ((stages - 1) / stages));
  while (!fits(rows)) rows--;
  while (fits(rows + 1)) rows++;
  return rows;
}

function bestStaging(depth: number, stages: number): Staging {
  if (stages === 1) return { rowsLeft: [], numerator: BigInt(depth), denominator: 1n };
  const through = (rows: number): Staging => {
    const rest = bestStaging(rows, stages - 1);
    return {
      rowsLeft: [rows, ...rest.rowsLeft],
      numerator: BigInt(depth) * rest.denominator + BigInt(rows) * rest.numerator,
      denominator: BigInt(rows) * rest.denominator,
    };
  };
  const rows = balancedRows(depth, stages);
  const [fewer, more] = [through(rows), through(rows + 1)];
  return fewer.numerator * more.denominator < more.numerator * fewer.denominator ? fewer : more;
}

/** A depth is at most a chip's tile count in practice, and a planner asks for each one many times. */
const MOST_REMEMBERED_DEPTH = 4096;
const remembered: (readonly number[] | undefined)[] = [];

/** The rows left after each stage of a reduction but the last. */
export function reduceStagePlan(args: { readonly depth: number; readonly multiStage: boolean }): number[] {
  const depth = positive("depth", args.depth);
  if (!flag("multiStage", args.multiStage) || depth < TWO_STAGES_FROM) return [];
  const rowsLeft = remembered[depth] ?? bestStaging(depth, depth < THREE_STAGES_FROM ? 2 : 3).rowsLeft;
  if (depth <= MOST_REMEMBERED_DEPTH) remembered[depth] = rowsLeft;
  return rowsLeft.slice();
}
