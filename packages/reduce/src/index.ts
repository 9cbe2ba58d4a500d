export type { TileOrder } from "./groups.js";
export { type ReduceMappingArgs, type ReduceSection, type ReduceWork, reduceMapping } from "./mapping.js";
export { layOutReduceOutput, type ReduceArgs, type ReduceLayoutArgs, reduce, reduceInto } from "./reduce.js";
export { type Interval, type SplitRegionsArgs, splitRegions } from "./split-regions.js";
