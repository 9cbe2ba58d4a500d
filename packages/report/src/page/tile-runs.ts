import type { TileRuns } from "@tileconv/engine";

/** One tile's number. */
export function valueOnTile(runs: TileRuns, tile: number): number {
  for (let i = 0, end = 0; i < runs.length; i += 2) {
    end += runs[i + 1];
    if (tile < end) return runs[i];
  }
  return 0;
}

/** The mean of each of `rows` bands of `tilesPerRow` neighbouring tiles. */
export function rowMeans(runs: TileRuns, rows: number, tilesPerRow: number): Float32Array {
  const means = new Float32Array(rows);
  for (let i = 0, tile = 0; i < runs.length; i += 2) {
    for (let left = runs[i + 1]; left > 0; left--) means[Math.floor(tile++ / tilesPerRow)] += runs[i] / tilesPerRow;
  }
  return means;
}
