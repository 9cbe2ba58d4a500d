import type { Region } from "@tileconv/graph";
import type { Interval } from "./split-regions.js";

/** The order in which a convolution was laid out over the tiles. */
export interface TileOrder {
  readonly tiles: number;
  readonly startTile: number;
  readonly ascending: boolean;
}

/** Elements that the same tiles contribute to. */
export interface ContributorGroup {
  /** In rank order. */
  readonly tiles: readonly number[];
  readonly intervals: readonly Interval[];
}

function compareLists(a: readonly number[], b: readonly number[]): number {
  const differing = a.findIndex((value, i) => i >= b.length || value !== b[i]);
  if (differing < 0 || differing >= b.length) return a.length - b.length;
  return a[differing] - b[differing];
}

/** Groups elements by the tiles that hold them in any row. Each row's regions cover it in order. */
export function contributorGroups(rows: readonly (readonly Region[])[], order: TileOrder): ContributorGroup[] {
  const { tiles, startTile, ascending } = order;
  const rankOf = (tile: number): number => ((ascending ? tile : -tile) - startTile + 2 * tiles) % tiles;
  type Group = { tiles: number[]; intervals: [number, number][] };
  const groups = new Map<string, Group>();
  // Many stretches have the same holders row by row, and then need no sorting.
  const byHolders = new Map<string, Group>();
  const groupOf = (holders: readonly number[]): Group => {
    const ranked = [...new Set(holders)].filter((tile) => tile >= 0).sort((a, b) => rankOf(a) - rankOf(b));
    const group = groups.get(ranked.join()) ?? { tiles: ranked, intervals: [] };
    groups.set(ranked.join(), group);
    return group;
  };
  const cursors = rows.map(() => 0);
  const elements = rows[0].at(-1)?.end ?? 0;
  for (let begin = 0; begin < elements; ) {
    let end = elements;
    const holders = rows.map((regions, row) => {
      if (regions[cursors[row]].end === begin) cursors[row]++;
      end = Math.min(end, regions[cursors[row]].end);
      return regions[cursors[row]].tile;
    });
    const key = holders.join();
    const group = byHolders.get(key) ?? groupOf(holders);
    byHolders.set(key, group);
    const last = group.intervals.at(-1);
    if (last?.[1] === begin) last[1] = end;
    else group.intervals.push([begin, end]);
    begin = end;
  }
  return [...groups.values()]
    .map((group) => ({ group, ranks: group.tiles.map(rankOf) }))
    .sort((a, b) => compareLists(a.ranks, b.ranks))
    .map(({ group }) => group);
}
