/** `a / b` rounded up. A double holds the quotient closely enough for any `a` below 2^53. */
export function ceilDiv(a: number, b: number): number {
  return Math.ceil(a / b);
}

export function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

export function sumOf<T>(items: readonly T[], cost: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += cost(item);
  return sum;
}

export function product(values: readonly number[]): number {
  return values.reduce((a, b) => a * b, 1);
}
