import { positive } from "./domain.js";

/** The blocks of convolution groups, input channels and output channels that a tile's supervisor loops over. */
export interface GroupCounts {
  readonly convGroups: number;
  readonly inGroups: number;
  readonly outGroups: number;
}

export function checkGroups(args: GroupCounts): GroupCounts {
  positive("convGroups", args.convGroups);
  positive("inGroups", args.inGroups);
  positive("outGroups", args.outGroups);
  return args;
}
