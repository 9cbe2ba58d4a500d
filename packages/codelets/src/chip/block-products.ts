import type { KernelBuilder, Pointer, Vector } from "@tileconv/jit";
import type { ElementType } from "@tileconv/target";
import { roundTo } from "../rounding.js";
import type { ChannelBlocks } from "./blocks.js";

/** One block of channels along one run: where it starts, and how it moves. */
export interface BlockRun {
  readonly k: KernelBuilder;
  readonly input: Pointer;
  readonly weights: Pointer;
  readonly partials: Pointer;
  readonly blocks: ChannelBlocks;
  readonly partialsType: ElementType;
  /** The offsets of each kernel element in the window. */
  readonly taps: readonly { readonly inputElems: number; readonly weightsElems: number }[];
  /** Emits a loop over the run's outputs, which steps `input` and `partials`. */
  forEachOutput(body: () => void): void;
}

/** Beyond this many weight vectors, holding them for a whole run makes more code than it saves work. */
const MOST_RESIDENT_VECTORS = 32;

/** Calls `body` for each vector of `size` elements, with the pointers stepped by so many elements a lane. */
function forEachVector(k: KernelBuilder, size: number, steps: [Pointer, number][], body: (lanes: number) => void) {
  const whole = Math.floor(size / k.lanes);
  const perVector = steps.map(([pointer, elems]): [Pointer, number] => [pointer, elems * k.lanes]);
  k.walk(whole, perVector, () => body(k.lanes));
  if (size % k.lanes === 0) return;
  for (const [pointer, elems] of perVector) k.step(pointer, whole * elems);
  body(size % k.lanes);
  for (const [pointer, elems] of perVector) k.step(pointer, -whole * elems);
}

function sumOfProducts(k: KernelBuilder, count: number, factors: (i: number) => [Vector, Vector]): Vector {
  let sum = k.mul(...factors(0));
  for (let i = 1; i < count; i++) sum = k.mulAdd(...factors(i), sum);
  return sum;
}

function addToPartials({ k, partials, partialsType }: BlockRun, sum: Vector, lanes: number): void {
  k.store(partials, 0, roundTo(k, k.add(k.load(partials, 0, lanes), sum), partialsType), lanes);
}

function forEachGroup({ k, input, weights, partials, blocks }: BlockRun, body: () => void): void {
  const { convGroupsPerGroup: g, inChansPerGroup: c, partialChansPerGroup: p } = blocks;
  k.walk(
    g,
    [
      [input, c],
      [weights, p * c],
      [partials, p],
    ],
    body,
  );
}

/** With one channel in and out, each lane is a convolution group. */
function acrossGroups(run: BlockRun): void {
  const { k, input, weights, partials, taps } = run;
  forEachVector(
    k,
    run.blocks.convGroupsPerGroup,
    [
      [input, 1],
      [weights, 1],
      [partials, 1],
    ],
    (lanes) => {
      const resident = taps.map((tap) => k.load(weights, tap.weightsElems, lanes));
      run.forEachOutput(() => {
        const sum = sumOfProducts(k, taps.length, (t) => [k.load(input, taps[t].inputElems, lanes), resident[t]]);
        addToPartials(run, sum, lanes);
      });
    },
  );
}

/** For each input channel, its weights for `rows` output channels as one vector. */
function loadColumns({ k, weights, blocks }: BlockRun, offsetElems: number, rows: number): Vector[] {
  const c = blocks.inChansPerGroup;
  if (c === 1) return [k.load(weights, offsetElems, rows)];
  const columns: Vector[] = [];
  for (let first = 0; first < c; first += k.lanes) {
    const width = Math.min(k.lanes, c - first);
    const square = Array.from({ length: k.lanes }, (_, row) =>
      row < rows ? k.load(weights, offsetElems + row * c + first, width) : k.constant(0),
    );
    columns.push(...k.transpose(square).slice(0, width));
  }
  return columns;
}

/** Each lane is an output channel: the weights stay put while the field streams past, as on the chip. */
function acrossOutChannels(run: BlockRun): void {
  const { k, input, weights, partials, taps } = run;
  const { inChansPerGroup: c, partialChansPerGroup: p } = run.blocks;
  forEachGroup(run, () =>
    forEachVector(
      k,
      p,
      [
        [weights, c],
        [partials, 1],
      ],
      (lanes) => {
        const resident = taps.flatMap((tap) => loadColumns(run, tap.weightsElems, lanes));
        const inputAt = (i: number) => k.broadcast(input, taps[Math.floor(i / c)].inputElems + (i % c));
        run.forEachOutput(() => {
          addToPartials(
            run,
            sumOfProducts(k, resident.length, (i) => [inputAt(i), resident[i]]),
            lanes,
          );
        });
      },
    ),
  );
}

/** Each lane is an input channel, so each output is a dot product. */
function acrossInChannels(run: BlockRun): void {
  const { k, input, weights, partials, taps } = run;
  const { inChansPerGroup: c, partialChansPerGroup: p } = run.blocks;
  const dotProduct = (): void => {
    const sum = k.variable(k.constant(0));
    forEachVector(
      k,
      c,
      [
        [input, 1],
        [weights, 1],
      ],
      (lanes) => {
        for (const { inputElems, weightsElems } of taps) {
          k.accumulate(sum, k.load(input, inputElems, lanes), k.load(weights, weightsElems, lanes));
        }
      },
    );
    addToPartials(run, k.reduceLanes("add", sum), 1);
  };
  forEachGroup(run, () =>
    k.walk(
      p,
      [
        [weights, c],
        [partials, 1],
      ],
      () => run.forEachOutput(dotProduct),
    ),
  );
}

/** Adds one block's products to the partials of a run, rounding each once, with the vectors along the best axis. */
export function addBlockProducts(run: BlockRun): void {
  const { inChansPerGroup: c, partialChansPerGroup: p } = run.blocks;
  if (c === 1 && p === 1) acrossGroups(run);
  else if (c * run.taps.length <= MOST_RESIDENT_VECTORS && (p > 2 || p >= c)) acrossOutChannels(run);
  else acrossInChannels(run);
}
