/** One number per tile, run-length coded as `[value, tiles, value, tiles, …]`: neighbours mostly do the same work. */
export type TileRuns = readonly number[];

/** Codes one number per tile as runs. */
export function toTileRuns(perTile: ArrayLike<number>): TileRuns {
  const runs: number[] = [];
  for (let tile = 0; tile < perTile.length; tile++) {
    if (tile > 0 && perTile[tile] === perTile[tile - 1]) runs[runs.length - 1]++;
    else runs.push(perTile[tile], 1);
  }
  return runs;
}

/** The number of each tile. */
export function expandTileRuns(runs: TileRuns): number[] {
  const perTile: number[] = [];
  for (let i = 0; i < runs.length; i += 2) {
    for (let left = runs[i + 1]; left > 0; left--) perTile.push(runs[i]);
  }
  return perTile;
}
