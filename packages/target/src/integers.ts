// Arithmetic on sizes. It is here because every other package imports this one.

/**
 * `a / b` rounded up. A double holds the quotient closely enough for any `a` below 2^53.
 * @internal
 */
export function ceilDiv(a: number, b: number): number {
  return Math.ceil(a / b);
}

/** @internal */
export function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/** @internal */
export function product(values: readonly number[]): number {
  let result = 1;
  for (const value of values) result *= value;
  return result;
}

/**
 * 0, 1, …, count − 1.
 * @internal
 */
export function indices(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i);
}
