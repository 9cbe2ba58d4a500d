export const ceilDiv = (a: number, b: number): number => Math.ceil(a / b);

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

export function product(values: readonly number[]): number {
  let result = 1;
  for (const value of values) result *= value;
  return result;
}

export function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/** 0, 1, …, count − 1. */
export const indices = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** In increasing order up to `most`, each smallest number of parts that gives `size` another largest part. */
export function distinctSplits(size: number, most = size): number[] {
  const splits: number[] = [];
  for (let split = 1; split <= Math.min(size, most); split = ceilDiv(size, ceilDiv(size, split) - 1))
    splits.push(split);
  return splits;
}
