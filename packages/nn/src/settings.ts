import { type Chips, type ConvLowering, defaultChips, hostLowering } from "@tileconv/conv";
import type { ConstantCache } from "@tileconv/graph";
import { detectHost } from "@tileconv/jit";
import { type ConvOptions, type Plan, resolveOptions } from "@tileconv/planner";
import { type ElementType, resolveTarget, type Target } from "@tileconv/target";
import type { Weights } from "./network/parameters.js";

const DEFAULT_MEMORY_BUDGET_BYTES = 512 * 1024 * 1024;

/** Checked options, with the network's own apart from those of its convolutions. */
export interface Settings extends Pick<NetworkOptions, "constantCache" | "signal" | "weights"> {
  readonly target: Target;
  readonly type: ElementType;
  /** Whether the network is a step of training. */
  readonly trains?: boolean;
  /** The graph will not be run, so its convolutions need no weights. */
  readonly isOnlyCosted?: boolean;
  readonly memoryBudgetBytes: number;
  readonly guardWords: boolean;
  readonly plans: ReadonlyMap<string, Plan>;
  readonly conv: ConvOptions;
  readonly convLowering: ConvLowering;
  /** Only on a chip. */
  readonly chips?: Chips;
  /** By layer: the `availableMemoryProportion` of those that had to give way to the rest of the network. */
  readonly memoryProportions?: ReadonlyMap<string, number>;
  /** Called with the share of the layers that are planned. */
  readonly onProgress?: (done: number) => void;
}

/** The type of the tensors between layers. */
export const storedType = ({ type }: Settings): "float" | "half" => (type === "quarter" ? "half" : type);

export function resolveSettings(options: NetworkOptions): Settings {
  const {
    type = "float",
    memoryBudgetBytes = DEFAULT_MEMORY_BUDGET_BYTES,
    guardWords = false,
    plans = {},
    chips = defaultChips,
    constantCache,
    weights,
    signal,
    onProgress,
    ...conv
  } = options;
  const unsuited = ["pass", "plan", "layout"].find((key) => (conv as Record<string, unknown>)[key] !== undefined);
  if (unsuited) throw new TypeError(`the option "${unsuited}" is for one convolution, not for a network`);
  const { backend } = resolveOptions(conv);
  const target = resolveTarget(conv, (conv.target ?? "host") === "host" ? detectHost(backend) : undefined);
  if (type !== "float" && ((type !== "half" && type !== "quarter") || target.kind === "host")) {
    throw new RangeError(`type is ${JSON.stringify(type)}, but a network is "float", or on a chip "half" or "quarter"`);
  }
  if (!(typeof memoryBudgetBytes === "number" && memoryBudgetBytes > 0)) {
    throw new RangeError(`memoryBudgetBytes is ${memoryBudgetBytes}, but must be a number above 0`);
  }
  const onChip = target.kind === "chip" ? chips : undefined;
  if (target.kind === "chip" && !chips) {
    throw new TypeError(
      `in a browser a network has only the host, to stay small: for ${target.name}, import \`chips\` and give it as an option`,
    );
  }
  return {
    target,
    chips: onChip,
    convLowering: onChip?.lowering ?? hostLowering,
    type,
    memoryBudgetBytes,
    guardWords,
    plans: new Map(Object.entries(plans)),
    conv,
    weights,
    constantCache,
    signal,
    onProgress,
  };
}

/** How a network is compiled or profiled. The convolutions' options apply to every layer that has weights. */
export interface NetworkOptions extends Omit<ConvOptions, "pass" | "plan" | "layout"> {
  /**
   * The type of activations and weights on a chip. The default, and the only one on the host, is `"float"`. With
   * `"quarter"`, convolutions and products take quarters, and all else is half.
   */
  readonly type?: ElementType;
  /** Values for the network's parameters, such as a trainer gives, in place of their first ones. */
  readonly weights?: Weights;
  /**
   * A fully convolutional network whose activations would take more than this on the host runs over overlapping
   * bands of rows. The default is 512 MiB.
   */
  readonly memoryBudgetBytes?: number;
  /** Plans to use in place of a search, by the name of their layer. */
  readonly plans?: Readonly<Record<string, Plan>>;
  /** In a browser, a modelled chip needs the export of this name. */
  readonly chips?: Chips;
  /** For debugging: checks after each run that no kernel wrote outside its variable. */
  readonly guardWords?: boolean;
  /** Networks that are compiled with one cache, from the same arrays, hold one copy of their packed weights. */
  readonly constantCache?: ConstantCache;
  /** Stops compiling, which then rejects. */
  readonly signal?: AbortSignal;
  /** Called with the share of the work that is done, now and then; last with 1. */
  readonly onProgress?: (done: number) => void;
}
