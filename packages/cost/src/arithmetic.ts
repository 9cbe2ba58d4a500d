export { ceilDiv, gcd, product } from "@tileconv/target";

export function sumOf<T>(items: readonly T[], cost: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += cost(item);
  return sum;
}
