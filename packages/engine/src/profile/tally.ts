/** Positive amounts by tile, for use over and over: listing and clearing cost only the tiles that were touched. */
export class Tally {
  readonly amounts: Float64Array;
  readonly tiles: number[] = [];

  constructor(tileCount: number) {
    this.amounts = new Float64Array(tileCount);
  }

  add(tile: number, amount: number): void {
    if (amount <= 0) return;
    if (this.amounts[tile] === 0) this.tiles.push(tile);
    this.amounts[tile] += amount;
  }

  clear(): void {
    for (const tile of this.tiles) this.amounts[tile] = 0;
    this.tiles.length = 0;
  }
}

export function sum(perTile: Float64Array): number {
  let total = 0;
  for (let tile = 0; tile < perTile.length; tile++) total += perTile[tile];
  return total;
}

export function most(perTile: Float64Array): number {
  let largest = 0;
  for (let tile = 0; tile < perTile.length; tile++) if (perTile[tile] > largest) largest = perTile[tile];
  return largest;
}
