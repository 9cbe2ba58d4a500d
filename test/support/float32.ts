const double = new DataView(new ArrayBuffer(8));
const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

export function floatOfBits(pattern: number): number {
  bits[0] = pattern;
  return float[0];
}

export function bitsOfFloat(value: number): number {
  float[0] = value;
  return bits[0];
}

/** `a * b + c` for floats, rounded once. An inexact double sum is made odd so that rounding it again is harmless. */
export function fusedMultiplyAdd(a: number, b: number, c: number): number {
  const product = a * b;
  const sum = product + c;
  const partOfC = sum - product;
  const error = product - (sum - partOfC) + (c - partOfC);
  if (error === 0 || !Number.isFinite(sum)) return Math.fround(sum);
  double.setFloat64(0, sum);
  if (double.getUint8(7) % 2 === 0) double.setBigInt64(0, double.getBigInt64(0) + (error > 0 === sum > 0 ? 1n : -1n));
  return Math.fround(double.getFloat64(0));
}

export function roundTiesToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
